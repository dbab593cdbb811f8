#pragma once

#include "webhook/admission/room.hpp"

namespace gpugate::admission {

/// Changes with which a pod that exceeds its quota would be admitted. Each is tried on a copy of the pod.
class Suggestions {
 public:
  Suggestions(const api::Pod& pod, const PricedRequest& priced, std::span<const quota::LimitCheck> checks,
              const Room& room)
      : pod_(&pod), priced_(&priced), checks_(checks), room_(&room) {}

  /// "2 GPUs x 250 MiB" and "1 GPU x 400 MiB", for a pod with several GPUs in one container.
  [[nodiscard]] std::vector<std::string> smaller_requests() const;
  /// "the annotation KEY: VALUE", or the same for a nodeSelector.
  [[nodiscard]] std::optional<std::string> cheaper_model() const;
  /// "on MODEL, without its nodeSelector KEY", for a pod that chose a model which has no room.
  [[nodiscard]] std::optional<std::string> other_model() const;

 private:
  [[nodiscard]] bool is_admitted(api::Pod changed) const;
  [[nodiscard]] bool passes(const api::Pod& changed) const;
  [[nodiscard]] api::Pod with_figure(devices::Value value, std::int64_t figure) const;
  [[nodiscard]] std::optional<std::string> smaller_share(const quota::LimitCheck& check) const;
  [[nodiscard]] std::optional<std::string> fewer_devices(const quota::LimitCheck& first) const;

  const api::Pod* pod_;
  const PricedRequest* priced_;
  std::span<const quota::LimitCheck> checks_;
  const Room* room_;
};

}  // namespace gpugate::admission
