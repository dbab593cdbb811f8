#include "quota/queue.hpp"

#include "devices/inventory/registers.hpp"
#include "devices/pricing/portion.hpp"

namespace gpugate::quota {
namespace {

using devices::Value;

std::optional<std::string> volcano_queue(const api::Pod& pod, const StringMap& namespace_annotations) {
  constexpr std::string_view queue_key = "scheduling.volcano.sh/queue-name";
  const auto* named = pod.annotations.find(queue_key);
  // The PodGroup decides. A Volcano Job mirrors its choice on the pod.
  if (pod.annotations.contains("scheduling.k8s.io/group-name")) {
    if (const auto* mirrored = pod.annotations.find("volcano.sh/queue-name")) return *mirrored;
    return named != nullptr ? std::optional(*named) : std::nullopt;
  }
  if (named == nullptr) named = namespace_annotations.find(queue_key);
  return named != nullptr ? *named : "default";
}

std::optional<std::string> kai_queue(const api::Pod& pod) {
  if (const auto* named = pod.labels.find("kai.scheduler/queue")) return *named;
  // The label may be on the top owner instead.
  if (!pod.owner.empty()) return std::nullopt;
  const auto* project = pod.labels.find("project");
  const auto* pool = pod.labels.find("kai.scheduler/node-pool");
  if (project == nullptr) return "default-queue";
  return pool != nullptr ? *project + "-" + *pool : *project;
}

/// In hundredths of a GPU, rounded as KAI rounds. Memory that no card's size can convert counts for nothing.
Amount kai_gpus(const devices::PodRequest& pod_request, const devices::Price& price) {
  const auto& profile = *pod_request.profile;
  devices::Card largest;
  largest.memory_mib = price.largest_mib;
  const auto card_mib = devices::usable_mib(largest, profile);
  api::Peak<Amount> peak;
  for (const auto& request : pod_request.containers) {
    std::int64_t each = (request.share.of(200) + 1) / 2;
    if (!request.slice.empty()) {
      each = 100 * devices::parse_slice_name(request.slice.substr(profile.keys.slice_prefix.size())).width;
    } else if (request.memory_mib > 0) {
      each = card_mib > 0 ? divide_up(request.memory_mib * 100, card_mib) : 0;
    }
    peak.add(request.role, request.container, Amount(each) * request.count);
  }
  return peak.total();
}

std::optional<QueueExcess> own_excess(const api::Queue& queue, const devices::PodRequest& pod_request,
                                      const devices::Price& price) {
  if (queue.gpu_hundredths) {
    const auto requested = kai_gpus(pod_request, price);
    if (requested > *queue.gpu_hundredths) {
      return QueueExcess{{}, {}, {"gpu.limit", Dimension::compute, {}, 0, *queue.gpu_hundredths}, requested};
    }
  }
  const auto& profile = *pod_request.profile;
  for (const auto& [value, dimension] : {std::pair{Value::memory, Dimension::memory},
                                         {Value::cores, Dimension::cores},
                                         {Value::count, Dimension::devices}}) {
    const auto& key = profile.resource(value);
    if (!queue.capability.contains(key) || (dimension == Dimension::memory && !price.sized)) continue;
    const auto limit = with_amount({key, dimension, {}, profile.unit_mib(), {}}, queue.capability.value(key));
    if (limit && limit->of(price.charge) > limit->hard) return QueueExcess{{}, {}, *limit, limit->of(price.charge)};
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> queue_of(const api::Pod& pod, QueueKind kind, const StringMap& namespace_annotations) {
  return kind == QueueKind::volcano ? volcano_queue(pod, namespace_annotations) : kai_queue(pod);
}

std::optional<QueueExcess> queue_excess(std::span<const api::Queue> queues, const std::string& own_queue,
                                        const devices::PodRequest& pod_request, const devices::Price& price) {
  auto name = own_queue;
  // Bounded, since parents can form a loop.
  for (std::size_t depth = 0; depth < queues.size(); ++depth) {
    const auto queue = std::ranges::find(queues, name, &api::Queue::name);
    if (queue == queues.end()) break;
    if (auto excess = own_excess(*queue, pod_request, price)) {
      excess->queue = own_queue;
      if (depth > 0) excess->ancestor = name;
      return excess;
    }
    name = queue->parent;
  }
  return std::nullopt;
}

}  // namespace gpugate::quota
