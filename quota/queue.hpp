#pragma once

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
  bool certain = true;  // false if it binds the pod only under the scheduler's default settings
};

/// The queues that the pod's scheduler may put it in. Empty if something that gpugate does not read may name another.
std::vector<std::string> queues_of(const api::Pod& pod, QueueKind kind, const StringMap& namespace_annotations);

/// Empty if the pod could run in any of the named queues.
std::optional<QueueExcess> queue_excess(std::span<const api::Queue> queues, std::span<const std::string> names,
                                        const api::Pod& pod, const devices::PricedRequest& priced);

}  // namespace gpugate::quota
