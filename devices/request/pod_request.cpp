#include "devices/request/pod_request.hpp"

#include <fmt/format.h>

#include "devices/inventory/node_reader.hpp"
#include "devices/request/container_readers.hpp"
#include "devices/request/dialect.hpp"

namespace gpugate::devices {
namespace {

PodRequest start_request(const api::Pod& pod, const Dialect& dialect, const RequestContext& context) {
  const auto* sharer = sharing_scheduler(pod, *context.catalog);
  const auto* profile = dialect.profile;
  const bool hosted = sharer != nullptr && includes(sharer->inventory.cards_from, profile->name);
  const bool stock = !dialect.managed && !context.inventory->groups(*profile).empty();
  return {profile,
          hosted ? sharer : profile,
          dialect.managed,
          stock,
          {},
          CardSelector(pod.annotations, profile->keys.selectors),
          pod.nodes};
}

void read_containers_of(const api::Pod& pod, Stage stage, PodRequest& pod_request, ParsedRequests& parsed) {
  if (pod_request.profile->asks_by_annotation()) {
    read_shares(pod, pod_request, parsed);
    return;
  }
  for (std::size_t i = 0; i < pod.containers.size() && !parsed.error; ++i) {
    if (speaks(pod.containers[i], *pod_request.profile)) read_limits(pod, i, stage, pod_request, parsed);
    if (!parsed.error) read_slices(pod, i, pod_request, parsed);
  }
}

/// Nobody can say what an invalid request will be given, so each GPU in it counts as a whole card.
void ask_for_whole_cards(const api::Pod& pod, PodRequest& pod_request) {
  const auto& profile = *pod_request.profile;
  const auto add = [&](std::size_t container, std::string_view count) {
    const auto quantity = api::parse_quantity(count);
    auto request = one_card_for(pod, container);
    if (quantity && !quantity->negative && !profile.units.count_is_slice_width) {
      request.count = std::clamp<std::int64_t>(quantity->value.value(), 1, most_cards);
    }
    request.cores = profile.units.cores_per_device;
    pod_request.containers.push_back(std::move(request));
  };
  pod_request.containers.clear();
  if (profile.asks_by_annotation()) add(pod.containers.size() - 1, pod.annotations.value(profile.keys.shares.count));
  for (std::size_t i = 0; i < pod.containers.size(); ++i) {
    const auto& limits = pod.containers[i].limits;
    if (speaks(pod.containers[i], profile)) add(i, limits.value(profile.resource(Value::count)));
    for (const auto& [resource, count] : limits) {
      if (!profile.keys.slice_prefix.empty() && resource.starts_with(profile.keys.slice_prefix) && count != "0")
        add(i, count);
    }
  }
}

/// The key by which a user would recognise the dialect in their pod.
std::string sign_of(const api::Pod& pod, const Profile& profile) {
  if (pod.annotations.contains(profile.keys.shares.fraction)) return profile.keys.shares.fraction;
  if (pod.annotations.contains(profile.keys.shares.memory)) return profile.keys.shares.memory;
  for (const auto value : {Value::memory, Value::percentage, Value::cores, Value::count}) {
    const auto has_it = [&](const api::Container& container) {
      return container.limits.contains(profile.resource(value));
    };
    if (std::ranges::any_of(pod.containers, has_it)) return profile.resource(value);
  }
  return profile.keys.slice_prefix + "*";
}

}  // namespace

ParsedRequests read_requests(const api::Pod& pod, const RequestContext& context, Stage stage) {
  ParsedRequests parsed;
  for (const auto& dialect : dialects_of(pod, context)) parsed.requests.push_back(start_request(pod, dialect, context));
  if (parsed.requests.empty()) return parsed;

  auto& first = parsed.requests.front();
  read_containers_of(pod, stage, first, parsed);
  if (!parsed.error && parsed.requests.size() > 1) {
    const auto& second = *parsed.requests[1].profile;
    parsed.error = fmt::format("the pod asks for GPUs in two dialects, {} ({}) and {} ({}); keep one",
                               first.profile->name, sign_of(pod, *first.profile), second.name, sign_of(pod, second));
  }
  if (parsed.error) {
    for (auto& pod_request : parsed.requests) ask_for_whole_cards(pod, pod_request);
  }
  if (parsed.error || !first.managed) parsed.edits = {};
  return parsed;
}

}  // namespace gpugate::devices
