#pragma once

#include "webhook/admission/decision.hpp"

namespace gpugate::admission {

/// What the limits leave, for trying out changes to a pod that has been weighed once.
class Room {
 public:
  /// The figures of `weighed` include the reservations. Any other limit is taken from the watches.
  Room(const ClusterState& state, std::span<const quota::LimitCheck> weighed) : state_(&state), weighed_(weighed) {}
  /// As if no other pod existed.
  static Room empty(const ClusterState& state);

  [[nodiscard]] const ClusterState& state() const { return *state_; }
  [[nodiscard]] std::vector<quota::LimitCheck> checks(std::string_view name_space, quota::Consumer pod) const;

 private:
  const ClusterState* state_;
  std::span<const quota::LimitCheck> weighed_;
  bool is_empty_ = false;
};

/// The first limit on a model that is exceeded, or null.
const quota::LimitCheck* full_model(std::span<const quota::LimitCheck> checks);

}  // namespace gpugate::admission
