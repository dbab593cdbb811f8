#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "api/pod.hpp"
#include "api/resource_quota.hpp"
#include "devices/pricing/charge.hpp"
#include "devices/profile/catalog.hpp"

namespace gpugate::quota {

using devices::Charge;

/// What a ResourceQuota's scopes test.
struct ScopeFacts {
  bool terminating = false;  // it has activeDeadlineSeconds
  bool best_effort = true;
  bool cross_namespace_affinity = false;
  std::string priority_class;
  auto operator<=>(const ScopeFacts&) const = default;
};

ScopeFacts scope_facts(const api::Pod& pod);

/// A charge, and the profile whose quota keys count it.
struct FamilyCharge {
  std::string family;
  Charge charge;
  auto operator<=>(const FamilyCharge&) const = default;
};
using Usage = std::vector<FamilyCharge>;  // by family

/// Slices are counted a second time under such a family, for the key of their own resource and for no other.
inline constexpr std::string_view slice_family = "slice:";
/// So is each model that a pod could land on, as "model:DIALECT:MODEL". One dialect's are alternatives.
inline constexpr std::string_view model_family = "model:";

inline bool repeats_a_charge(std::string_view family) {
  return family.starts_with(slice_family) || family.starts_with(model_family);
}

/// "model:DIALECT:" for a model's family, and nothing for another.
inline std::string_view alternatives_of(std::string_view family) {
  return family.starts_with(model_family) ? family.substr(0, family.find(':', model_family.size()) + 1) : "";
}

enum class Dimension : std::uint8_t { devices, memory, cores, compute };

/// One GPU key of a quota's spec.hard.
struct Limit {
  std::string key;
  Dimension dimension = Dimension::memory;
  std::string family;                 // empty: every GPU pod counts
  std::int64_t unit_mib = 0;          // of a memory key that counts units; 0 for one that counts bytes
  Amount hard;                        // MiB, cores or devices
  std::vector<std::string> models{};  // if there are any, only their cards count
  Amount used_elsewhere{};            // by a budget's other namespaces, where only its copy can be read

  [[nodiscard]] bool counts(std::string_view other) const;
  /// Whether a card's name has all the words of one of the models.
  [[nodiscard]] bool names(std::string_view product) const;
  [[nodiscard]] Amount of(const Charge& charge) const;
  [[nodiscard]] Amount of(const Usage& usage) const;
  /// The amount as status.used shows it.
  [[nodiscard]] std::string shown(Amount amount) const;
};

/// Names that stand for several models.
using ModelUnions = std::map<std::string, std::vector<std::string>>;

/// Every key that gpugate enforces, with no amount yet. A * stands for the name of a slice or a model.
std::vector<Limit> known_limits(const devices::Catalog& catalog, const ModelUnions& unions = {});

/// The one among them that a quota's key stands for.
std::optional<Limit> limit_for(std::string_view key, std::span<const Limit> known);

/// The limit with the amount that a quota gives it. Empty if the text is no quantity, or a negative one.
std::optional<Limit> with_amount(Limit limit, std::string_view text);

/// A ResourceQuota or a budget, with those of its keys that gpugate enforces.
struct Quota : api::ResourceQuota {
  std::vector<Limit> limits;
  std::string_view noun = "quota";  // in messages

  [[nodiscard]] bool covers(const ScopeFacts& facts) const;
};

/// `known` is from `known_limits`. Throws FieldError.
Quota read_quota(const Field& object, std::span<const Limit> known);

bool has_gpu_limit(std::span<const Quota> quotas);

}  // namespace gpugate::quota
