#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "api/pod.hpp"

namespace gpugate::devices {

/// One change that a pod needs.
struct Edit {
  enum class Target : std::uint8_t { resource, env, annotation, spec };

  Target target;
  std::string key;
  std::optional<std::string> value;  // empty to remove
  std::size_t container = 0;         // in Pod::containers, for a resource or a variable
};

/// Collects edits, leaving out any that would change nothing: so a mutated pod is not mutated again.
class Edits {
 public:
  void set_resource(std::size_t container, const std::string& key, std::optional<std::int64_t> value);
  void set_env(const api::Pod& pod, std::size_t container, const std::string& name, const std::string& value);
  void set_annotation(const api::Pod& pod, const std::string& key, std::optional<std::string> value);
  void set_spec(const std::string& field, const std::string& value);
  /// Of the pod's node, in every term of its affinity.
  void require(api::Requirement label) { required_ = std::move(label); }

  [[nodiscard]] const std::optional<api::Requirement>& required() const { return required_; }

  template <class Visit>
  void for_each(Visit visit) const {
    std::ranges::for_each(edits_, visit);
    std::ranges::for_each(annotations_, visit);
  }

 private:
  std::vector<Edit> edits_;
  std::vector<Edit> annotations_;  // apart, since they are searched
  std::optional<api::Requirement> required_;
};

}  // namespace gpugate::devices
