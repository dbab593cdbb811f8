#pragma once

#include "webhook/admission/decision.hpp"

namespace gpugate::admission {

/// What a pod or a template asks for, and what that costs.
struct Evaluation {
  std::vector<PricedRequest> priced_requests;
  std::optional<std::string> error;
  devices::Edits edits;
  std::vector<std::string> warnings;

  [[nodiscard]] quota::Consumer consumer(const api::Pod& pod) const { return quota::consumer_of(pod, priced_requests); }
};

enum class Hints : std::uint8_t { skip, give };

Evaluation evaluate(const api::Pod& pod, const ClusterState& state, devices::Stage stage, Hints hints);

/// The scheduler that the pod will have once it is patched.
std::string_view scheduler_for(const api::Pod& pod, const devices::PodRequest& pod_request, const ClusterState& state);

/// Refuses or warns of all that is wrong with one pod by itself, whatever else its namespace holds.
/// `queue` is for a workload that names one.
void judge_alone(const api::Pod& pod, const Evaluation& evaluation, const ClusterState& state, Decision& decision,
                 const std::optional<std::string>& queue = std::nullopt);

}  // namespace gpugate::admission
