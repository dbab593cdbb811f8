#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/json/field.hpp"

namespace gpugate::api {

/// One expression of a label selector, of a node affinity term or of a quota's scope selector.
struct Requirement {
  enum class Operator : std::uint8_t { in, not_in, exists, does_not_exist, greater, less };

  std::string key;
  Operator op = Operator::exists;
  std::vector<std::string> values;  // sorted

  /// `actual` is null if the key is absent.
  [[nodiscard]] bool accepts(const std::string* actual) const;
  bool operator==(const Requirement&) const = default;
};

struct AffinityTerm {
  std::vector<Requirement> labels;
  std::vector<Requirement> name;

  /// Such a term matches no node.
  [[nodiscard]] bool empty() const { return labels.empty() && name.empty(); }
};

/// Where a pod may run, by what does not come and go.
struct NodeConstraints {
  std::string node_name;
  StringMap selector;
  std::vector<AffinityTerm> terms;  // one must match, if there are any
  bool is_partial = false;          // the affinity was too long to try on every node, and is left out

  /// Takes a required node affinity.
  void set_terms(std::vector<AffinityTerm> required);
  [[nodiscard]] std::size_t expressions() const;
  /// The values that the selector and the terms ask for under a label.
  [[nodiscard]] std::vector<std::string> wanted(std::string_view key) const;
  [[nodiscard]] bool accepts(const std::string& name, const StringMap& labels) const;
};

struct Taint {
  std::string key;
  std::string value;
  std::string effect;
  auto operator<=>(const Taint&) const = default;
};

struct Toleration {
  Taint taint;  // an empty key or effect matches any
  bool any_value = false;

  [[nodiscard]] bool covers(const Taint& other) const;
};

/// A list of expressions, each of which has its subject under `key`.
std::vector<Requirement> read_requirements(const Field& list, std::string_view key);

/// A label selector, as requirements that must all hold.
std::vector<Requirement> read_label_selector(const Field& selector);
bool selects(std::span<const Requirement> selector, const StringMap& labels);

Taint read_taint(const Field& field);

}  // namespace gpugate::api
