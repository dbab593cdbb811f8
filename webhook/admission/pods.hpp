#pragma once

#include "webhook/admission/decision.hpp"
#include "webhook/admission/world.hpp"

namespace gpugate::admission {

void mutate_pod(const devices::Pod& pod, const World& world, Decision& decision);
void validate_new_pod(const devices::Pod& pod, const Request& request, const World& world, Decision& decision);
void validate_pod_update(const devices::Pod& pod, const devices::Pod& old, const Request& request, const World& world,
                         Decision& decision);

}  // namespace gpugate::admission
