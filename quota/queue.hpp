#pragma once

#include <map>

#include "devices/price.hpp"
#include "quota/quota.hpp"

namespace gpugate::quota {

using devices::QueueKind;

struct Queue {
  std::string parent;
  StringMap capability;                  // Volcano's ceilings, by resource
  std::optional<Amount> gpu_hundredths;  // KAI's; empty if unlimited
};

using QueueId = std::pair<QueueKind, std::string>;
using Queues = std::map<QueueId, Queue>;

/// A ceiling that one pod exceeds by itself.
struct QueueExcess {
  std::string queue;
  std::string ancestor;  // the queue that has the ceiling, if it is not the pod's own
  Limit limit;           // KAI's is in the compute dimension
  Amount requested;
};

/// The queue that the pod's scheduler will put it in. Empty if that is written somewhere that gpugate does not read.
std::optional<std::string> queue_of(const devices::Pod& pod, QueueKind kind, const StringMap& namespace_annotations);

std::optional<QueueExcess> queue_excess(const Queues& queues, const QueueId& id, const devices::PodRequest& pod_request,
                                        const devices::Price& price);

}  // namespace gpugate::quota
