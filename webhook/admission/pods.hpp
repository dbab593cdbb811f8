#pragma once

#include "webhook/admission/room.hpp"

namespace gpugate::admission {

void mutate_pod(api::Pod pod, const ClusterState& state, Decision& decision);
/// Replaces the patch, if the pod must be kept off some models.
void steer_pod(const api::Pod& pod, const Room& room, Decision& decision);
void validate_new_pod(api::Pod pod, const Request& request, const ClusterState& state, Decision& decision);
void validate_pod_update(const api::Pod& pod, const api::Pod& old, const Request& request, const ClusterState& state,
                         Decision& decision);

}  // namespace gpugate::admission
