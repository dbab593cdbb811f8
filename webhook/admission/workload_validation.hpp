#pragma once

#include "webhook/admission/decision.hpp"

namespace gpugate::admission {

/// Judges a workload at apply time. Its pods are charged and patched when they are made, not now.
void validate_workload(const Request& request, const ClusterState& state, Decision& decision);

}  // namespace gpugate::admission
