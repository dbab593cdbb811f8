#pragma once

#include "webhook/admission/decision.hpp"

namespace gpugate::admission {

void mutate_pod(const api::Pod& pod, const ClusterState& state, Decision& decision);
void validate_new_pod(api::Pod pod, const Request& request, const ClusterState& state, Decision& decision);
void validate_pod_update(const api::Pod& pod, const api::Pod& old, const Request& request, const ClusterState& state,
                         Decision& decision);

}  // namespace gpugate::admission
