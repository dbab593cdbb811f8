#pragma once

#include "webhook/admission/evaluation.hpp"

namespace gpugate::admission {

/// What the pod does that would defeat its dialect's scheduler or limits.
std::optional<std::string> dialect_violation(const api::Pod& pod, const devices::PodRequest& pod_request,
                                             const config::Config& config);

/// Applies every setting under `policy`.
void judge_policy(const api::Pod& pod, const Evaluation& evaluation, const ClusterState& state, Decision& decision);

}  // namespace gpugate::admission
