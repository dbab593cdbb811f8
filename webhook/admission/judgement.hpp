#pragma once

#include "webhook/admission/evaluation.hpp"

namespace gpugate::admission {

/// Refuses or warns of all that is wrong with one pod by itself, whatever else its namespace holds, and notes which
/// checks its exemptions lift. `queue` is for a workload that names one.
void judge_alone(const api::Pod& pod, const Evaluation& evaluation, const ClusterState& state, Decision& decision,
                 const std::optional<std::string>& queue = std::nullopt);

}  // namespace gpugate::admission
