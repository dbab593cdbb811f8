#pragma once

#include <map>

#include "api/queue.hpp"
#include "devices/pricing/price.hpp"
#include "quota/quota.hpp"

namespace gpugate::quota {

using devices::QueueKind;

/// A ceiling that one pod exceeds by itself.
struct QueueExcess {
  std::string queue;
  std::string ancestor;  // the queue that has the ceiling, if it is not the pod's own
  Limit limit;           // KAI's is in the compute dimension
  Amount requested;
};

/// The queue that the pod's scheduler will put it in. Empty if that is written somewhere that gpugate does not read.
std::optional<std::string> queue_of(const api::Pod& pod, QueueKind kind, const StringMap& namespace_annotations);

std::optional<QueueExcess> queue_excess(std::span<const api::Queue> queues, const std::string& own_queue,
                                        const devices::PodRequest& pod_request, const devices::Price& price);

}  // namespace gpugate::quota
