#pragma once

#include "kube/client.hpp"
#include "webhook/cache/cache.hpp"

namespace gpugate::controllers {

/// Keeps each budget's status and its AppliedGPUBudgets up to date, for people to read. The webhook decides nothing
/// from them.
Task<> publish_budget_status(kube::Client& client, const cache::Cache& cache, Log log);

}  // namespace gpugate::controllers
