#include "webhook/admission/room.hpp"

namespace gpugate::admission {

Room Room::empty(const ClusterState& state) {
  Room room(state, {});
  room.is_empty_ = true;
  return room;
}

std::vector<quota::LimitCheck> Room::checks(std::string_view name_space, quota::Consumer pod) const {
  auto checks = quota::weigh({std::move(pod), {}}, name_space, state_->accounts_of(name_space)).checks;
  for (auto& check : checks) {
    if (is_empty_) check.used = Amount();
    for (const auto& known : weighed_) {
      if (known.is_of_same_limit(check)) check.used = known.used;
    }
  }
  return checks;
}

const quota::LimitCheck* full_model(std::span<const quota::LimitCheck> checks) {
  const auto found = std::ranges::find_if(
      checks, [](const quota::LimitCheck& check) { return !check.limit.models.empty() && check.exceeded(); });
  return found != checks.end() ? &*found : nullptr;
}

}  // namespace gpugate::admission
