#pragma once

#include "kube/client.hpp"
#include "webhook/cache/cache.hpp"

namespace gpugate::controllers {

/// Keeps each quota's status.used up to date, for people to read. Nothing is ever decided from it.
Task<> publish_quota_status(kube::Client& client, const cache::Cache& cache, Log log);

}  // namespace gpugate::controllers
