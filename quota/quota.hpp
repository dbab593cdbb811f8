#pragma once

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
  bool operator==(const ScopeFacts&) const = default;
};

ScopeFacts scope_facts(const api::Pod& pod);

/// A charge, and the profile whose quota keys count it.
struct FamilyCharge {
  std::string family;
  Charge charge;
  bool operator==(const FamilyCharge&) const = default;
};
using Usage = std::vector<FamilyCharge>;

/// Slices are counted a second time under such a family, for the key of their own resource and for no other.
inline constexpr std::string_view slice_family = "slice:";

enum class Dimension : std::uint8_t { devices, memory, cores, compute };

/// One GPU key of a quota's spec.hard.
struct Limit {
  std::string key;
  Dimension dimension = Dimension::memory;
  std::string family;         // empty: every GPU pod counts
  std::int64_t unit_mib = 0;  // of a memory key that counts units; 0 for one that counts bytes
  Amount hard;                // MiB, cores or devices

  [[nodiscard]] bool counts(std::string_view other) const {
    return family.empty() ? !other.starts_with(slice_family) : family == other;
  }
  [[nodiscard]] Amount of(const Charge& charge) const;
  [[nodiscard]] Amount of(const Usage& usage) const;
  /// The amount as status.used shows it.
  [[nodiscard]] std::string shown(Amount amount) const;
};

/// Every key that gpugate enforces, with no amount yet. A * stands for a slice's name.
std::vector<Limit> known_limits(const devices::Catalog& catalog);

/// The one among them that a quota's key stands for.
std::optional<Limit> limit_for(std::string_view key, std::span<const Limit> known);

/// The limit with the amount that a quota gives it. Empty if the text is no quantity, or a negative one.
std::optional<Limit> with_amount(Limit limit, std::string_view text);

/// A ResourceQuota, with those of its keys that gpugate enforces.
struct Quota : api::ResourceQuota {
  std::vector<Limit> limits;

  [[nodiscard]] bool covers(const ScopeFacts& facts) const;
};

/// `known` is from `known_limits`. Throws FieldError.
Quota read_quota(const Field& object, std::span<const Limit> known);

bool has_gpu_limit(std::span<const Quota> quotas);

}  // namespace gpugate::quota
