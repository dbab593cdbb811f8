#include "quota/queue.hpp"

#include "devices/inventory/registers.hpp"
#include "devices/pricing/portion.hpp"

namespace gpugate::quota {
namespace {

using devices::Value;

std::vector<std::string> volcano_queues(const api::Pod& pod, const StringMap& namespace_annotations) {
  constexpr std::string_view queue_key = "scheduling.volcano.sh/queue-name";
  if (pod.annotations.contains("scheduling.k8s.io/group-name")) return {};
  const auto named = pod.annotations.value(queue_key);
  if (!named.empty() && named != "default") return {std::string(named)};
  // The namespace's choice counts only if one of Volcano's webhooks is on, which by default it is not.
  const auto* chosen = namespace_annotations.find(queue_key);
  return chosen != nullptr ? std::vector<std::string>{*chosen, "default"} : std::vector<std::string>{"default"};
}

std::vector<std::string> kai_queues(const api::Pod& pod) {
  constexpr std::string_view skip_key = "kai.scheduler/skip-podgrouper";
  if (pod.annotations.contains("pod-group-name") || pod.annotations.value(skip_key) == "true" ||
      pod.labels.value(skip_key) == "true")
    return {};
  if (const auto* named = pod.labels.find("kai.scheduler/queue")) return {*named};
  const std::string project(pod.labels.value("project"));
  const auto* pool = pod.labels.find("kai.scheduler/node-pool");
  if (project.empty()) return {"default-queue"};
  return {pool != nullptr ? project + "-" + *pool : project};
}

enum class Preemptible : std::uint8_t { yes, not_by_default, no };

Preemptible preemptibility(const api::Pod& pod) {
  const auto label = pod.labels.value("kai.scheduler/preemptibility");
  if (label == "preemptible") return Preemptible::yes;
  if (label == "non-preemptible") return Preemptible::no;
  const auto* labelled_class = pod.labels.find("priorityClassName");
  const auto& name = labelled_class != nullptr ? *labelled_class : pod.priority_class;
  return name == "build" || name == "inference" ? Preemptible::not_by_default : Preemptible::yes;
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

std::optional<QueueExcess> kai_excess(const api::Queue& queue, const api::Pod& pod,
                                      const devices::PricedRequest& priced) {
  if (priced.request.host->scheduler.queues != QueueKind::kai) return std::nullopt;
  const auto requested = kai_gpus(priced.request, priced.price);
  if (queue.gpu_limit && requested > *queue.gpu_limit) {
    return QueueExcess{{}, {}, {"gpu.limit", Dimension::compute, {}, 0, *queue.gpu_limit}, requested};
  }
  const auto preemptible = preemptibility(pod);
  if (!queue.gpu_quota || requested <= *queue.gpu_quota || preemptible == Preemptible::yes) return std::nullopt;
  return QueueExcess{
      {}, {}, {"gpu.quota", Dimension::compute, {}, 0, *queue.gpu_quota}, requested, preemptible == Preemptible::no};
}

std::optional<QueueExcess> volcano_excess(const api::Queue& queue, const devices::PricedRequest& priced) {
  const auto& [request, price] = priced;
  const auto is_slice = [](const devices::ContainerRequest& each) { return !each.slice.empty(); };
  // Volcano multiplies out its own dialect's figures alone, and a slice is not a card to it.
  if (request.service != devices::Service::own || std::ranges::any_of(request.containers, is_slice))
    return std::nullopt;
  for (const auto& [value, dimension] : {std::pair{Value::memory, Dimension::memory},
                                         {Value::cores, Dimension::cores},
                                         {Value::count, Dimension::devices}}) {
    const auto& key = request.profile->resource(value);
    if (!queue.capability.contains(key) || (dimension == Dimension::memory && !price.sized())) continue;
    const auto limit = with_amount({key, dimension, {}, request.profile->unit_mib(), {}}, queue.capability.value(key));
    if (limit && limit->of(price.charge) > limit->hard) return QueueExcess{{}, {}, *limit, limit->of(price.charge)};
  }
  return std::nullopt;
}

std::optional<QueueExcess> excess_in(std::span<const api::Queue> queues, const std::string& own_queue,
                                     const api::Pod& pod, const devices::PricedRequest& priced) {
  std::optional<QueueExcess> found;
  auto name = own_queue;
  // Bounded, since parents can form a loop.
  for (std::size_t depth = 0; depth < queues.size(); ++depth) {
    const auto queue = std::ranges::find(queues, name, &api::Queue::name);
    if (queue == queues.end()) break;
    auto excess = queue->capability.empty() ? kai_excess(*queue, pod, priced) : volcano_excess(*queue, priced);
    if (excess && (!found || (excess->certain && !found->certain))) {
      found = std::move(excess);
      found->queue = own_queue;
      if (depth > 0) found->ancestor = name;
    }
    name = queue->parent;
  }
  return found;
}

}  // namespace

std::vector<std::string> queues_of(const api::Pod& pod, QueueKind kind, const StringMap& namespace_annotations) {
  if (pod.has_owner) return {};
  return kind == QueueKind::volcano ? volcano_queues(pod, namespace_annotations) : kai_queues(pod);
}

std::optional<QueueExcess> queue_excess(std::span<const api::Queue> queues, std::span<const std::string> names,
                                        const api::Pod& pod, const devices::PricedRequest& priced) {
  const auto has_room = [&](const std::string& name) { return !excess_in(queues, name, pod, priced); };
  return names.empty() || std::ranges::any_of(names, has_room) ? std::nullopt
                                                               : excess_in(queues, names.front(), pod, priced);
}

}  // namespace gpugate::quota
