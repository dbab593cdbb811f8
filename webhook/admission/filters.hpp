#pragma once

#include "base/json/parse.hpp"

namespace gpugate::admission {

/// The fields that the readers use, of a pod, workload, node, namespace, quota or queue.
const FieldFilter& object_filter();

/// An AdmissionReview of such an object.
FieldFilter review_filter();

}  // namespace gpugate::admission
