#include "devices/request/pod_request.hpp"

#include <fmt/format.h>

#include <set>

#include "base/text.hpp"
#include "devices/request/container_readers.hpp"
#include "devices/request/dialect.hpp"

namespace gpugate::devices {
namespace {

PodRequest start_request(const api::Pod& pod, const Dialect& dialect, const RequestContext& context) {
  const auto* sharer = sharing_scheduler(pod, *context.catalog);
  const auto* profile = dialect.profile;
  const bool hosted = sharer != nullptr && sharer->inventory.cards_from.front() == profile->name;
  return {
      profile,  hosted ? sharer : profile, dialect.service, {}, CardSelector(pod.annotations, profile->keys.selectors),
      pod.nodes};
}

void read_containers_of(const PodReading& reading, const Dialect& dialect, PodRequest& pod_request,
                        ParsedRequests& parsed) {
  if (pod_request.profile->asks_by_annotation()) {
    read_shares(reading, pod_request, parsed);
    return;
  }
  const auto& containers = reading.pod->containers;
  for (std::size_t i = 0; i < containers.size() && !parsed.error; ++i) {
    if (speaks(containers[i], dialect)) read_limits(reading, i, pod_request, parsed);
    if (!parsed.error) read_slices(reading, i, pod_request, parsed);
  }
}

/// Nobody can say what an invalid request will be given, so each GPU in it counts as a whole card.
void ask_for_whole_cards(const api::Pod& pod, const Dialect& dialect, PodRequest& pod_request) {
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
    if (speaks(pod.containers[i], dialect)) add(i, limits.value(profile.resource(Value::count)));
    for (const auto& [resource, count] : limits) {
      if (!profile.keys.slice_prefix.empty() && resource.starts_with(profile.keys.slice_prefix) && count != "0")
        add(i, count);
    }
  }
}

/// The key by which a user would recognise the dialect in their pod.
std::string sign_of(const api::Pod& pod, const Profile& profile) {
  if (const auto share = profile.share_among(pod.annotations); !share.empty()) return excerpt(share);
  for (const auto value : {Value::memory, Value::percentage, Value::cores, Value::count}) {
    const auto has_it = [&](const api::Container& container) {
      return container.limits.contains(profile.resource(value));
    };
    if (std::ranges::any_of(pod.containers, has_it)) return profile.resource(value);
  }
  return profile.keys.slice_prefix + "*";
}

std::optional<std::string> two_schedulers(const api::Pod& pod, const std::vector<PodRequest>& requests) {
  const Profile* first = nullptr;
  for (const auto& request : requests) {
    const auto& profile = *request.profile;
    if (request.service != Service::own || profile.scheduler_name().empty()) continue;
    if (first == nullptr) first = &profile;
    if (first->scheduler_name() == profile.scheduler_name()) continue;
    return fmt::format(
        "the pod asks for GPUs in two dialects, {} ({}) and {} ({}), which need two schedulers; keep one", first->name,
        sign_of(pod, *first), profile.name, sign_of(pod, profile));
  }
  return std::nullopt;
}

/// No node has so many, and each would be a line in the ledger.
std::optional<std::string> too_many_kinds_of_slice(const std::vector<PodRequest>& requests) {
  constexpr std::size_t most_kinds = 16;
  std::set<std::string_view> kinds;
  for (const auto& request : requests) {
    for (const auto& container : request.containers) {
      if (!container.slice.empty()) kinds.insert(container.slice);
    }
  }
  if (kinds.size() <= most_kinds) return std::nullopt;
  return fmt::format("the pod asks for {} kinds of slice, but may have at most {}", kinds.size(), most_kinds);
}

}  // namespace

ParsedRequests read_requests(const api::Pod& pod, const RequestContext& context, Stage stage) {
  ParsedRequests parsed;
  const auto dialects = dialects_of(pod, context);
  for (const auto& dialect : dialects) {
    auto& pod_request = parsed.requests.emplace_back(start_request(pod, dialect, context));
    if (!parsed.error) read_containers_of({&pod, &context, stage}, dialect, pod_request, parsed);
    parsed.routed_on_evidence |= dialect.on_evidence;
  }
  if (!parsed.error) parsed.error = two_schedulers(pod, parsed.requests);
  if (!parsed.error) parsed.error = too_many_kinds_of_slice(parsed.requests);
  if (parsed.error) {
    for (std::size_t i = 0; i < dialects.size(); ++i) ask_for_whole_cards(pod, dialects[i], parsed.requests[i]);
    parsed.edits = {};
  }
  std::erase_if(parsed.requests, [](const PodRequest& request) { return request.containers.empty(); });
  // Each container would have to be fitted to each node that has a named card.
  constexpr std::size_t most_fits = 10'000;
  for (auto& request : parsed.requests) {
    if (request.containers.size() * request.selector.named_ids().size() > most_fits) request.selector.ignore_ids();
  }
  return parsed;
}

}  // namespace gpugate::devices
