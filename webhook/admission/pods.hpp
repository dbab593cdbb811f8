#pragma once

#include "webhook/admission/cluster_state.hpp"
#include "webhook/admission/decision.hpp"

namespace gpugate::admission {

void mutate_pod(const devices::Pod& pod, const ClusterState& state, Decision& decision);
void validate_new_pod(const devices::Pod& pod, const Request& request, const ClusterState& state, Decision& decision);
void validate_pod_update(const devices::Pod& pod, const devices::Pod& old, const Request& request,
                         const ClusterState& state, Decision& decision);

}  // namespace gpugate::admission
