#pragma once

#include "kube/client.hpp"
#include "webhook/cluster/cache.hpp"

namespace gpugate::cluster {

/// Keeps each quota's status.used up to date, for people to read. Nothing is ever decided from it.
Task<> publish_usage(kube::Client& client, const Cache& cache, Log log);

}  // namespace gpugate::cluster
