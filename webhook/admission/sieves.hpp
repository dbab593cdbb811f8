#pragma once

#include "base/sieve.hpp"

namespace gpugate::admission {

/// The fields that the readers use, of a pod, workload, node, namespace, quota or queue.
const Sieve& object_sieve();

/// An AdmissionReview of such an object.
const Sieve& review_sieve();

}  // namespace gpugate::admission
