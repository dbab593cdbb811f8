#pragma once

#include "base/sieve.hpp"

namespace gpugate::admission {

/// The fields that the readers use, of a pod, workload, node, namespace, quota or queue.
const Sieve& object_sieve();

/// An AdmissionReview of such an object. Of a container's variables, only these are sure to be kept; with none, all
/// are.
Sieve review_sieve(const std::vector<std::string>& env_names);

}  // namespace gpugate::admission
