#pragma once

#include "kube/client.hpp"
#include "webhook/cluster/view.hpp"

namespace gpugate::cluster {

/// Keeps each quota's status.used up to date, for people to read. Nothing is ever decided from it.
Task<> publish_usage(kube::Client& client, const View& view, Log log);

}  // namespace gpugate::cluster
