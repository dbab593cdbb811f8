#pragma once

#include "webhook/admission/decision.hpp"

namespace gpugate::admission {

/// What a pod or a template asks for, and what that costs.
struct Evaluation {
  devices::Stage stage;
  std::vector<PricedRequest> priced_requests;
  std::optional<std::string> error;
  bool is_fraction = false;  // see ParsedRequests
  bool routed_on_evidence = false;
  devices::Edits edits;
  std::vector<std::string> warnings;  // of how it is read and patched
  std::vector<std::string> hints;     // of what it seems to have meant

  [[nodiscard]] quota::Consumer consumer(const api::Pod& pod) const { return quota::consumer_of(pod, priced_requests); }
  [[nodiscard]] bool sized() const { return size_of(priced_requests) != devices::Price::Size::unknown; }
  [[nodiscard]] bool gives_gpu_to(std::size_t container) const;
};

enum class Hints : std::uint8_t { skip, give };

Evaluation evaluate(const api::Pod& pod, const ClusterState& state, devices::Stage stage, Hints hints);

/// The scheduler that the pod will have once it is patched.
std::string_view scheduler_for(const api::Pod& pod, const Evaluation& evaluation, const ClusterState& state);

/// Whether the patch hides this profile's devices from the pod's containers that have no GPU.
bool hides_devices(const api::Pod& pod, const devices::Profile& profile, const ClusterState& state);

}  // namespace gpugate::admission
