#include <fmt/format.h>

#include "base/text.hpp"
#include "devices/request/container_readers.hpp"

namespace gpugate::devices {
namespace {

using Error = std::optional<std::string>;

std::string bad(const std::string& key, std::string_view text, std::string_view wanted) {
  return fmt::format("annotation {} is \"{}\", but must be {}", key, excerpt(text), wanted);
}

Error read_size(const api::Pod& pod, const ShareKeys& keys, ContainerRequest& request) {
  const auto* fraction = pod.annotations.find(keys.fraction);
  if (fraction != nullptr && pod.annotations.contains(keys.memory)) {
    return fmt::format("annotations {} and {} cannot both be set; keep one", keys.fraction, keys.memory);
  }
  if (fraction != nullptr) {
    const auto share = api::parse_fraction(*fraction);
    if (!share) {
      return bad(keys.fraction, *fraction,
                 fmt::format("above 0 and below 1, such as \"0.5\"; for whole cards, use the limit {}", keys.excludes));
    }
    request.share = *share;
    return std::nullopt;
  }
  const auto text = pod.annotations.value(keys.memory);
  request.memory_mib = parse_digits(text).value_or(0);
  if (request.memory_mib > 0 && request.memory_mib < implausible_mib) return std::nullopt;
  auto error = bad(keys.memory, text, fmt::format("MiB in plain digits, from 1 to {}", implausible_mib - 1));
  if (const auto size = api::parse_quantity(trim(text));
      size && !size->negative && size->value.value() >= api::bytes_per_mib) {
    const auto mib = divide_up(size->value.value(), api::bytes_per_mib);
    if (mib < implausible_mib) error += fmt::format("; if you meant bytes, write \"{}\"", mib);
  }
  return error;
}

Error read_share(const api::Pod& pod, const ShareKeys& keys, ContainerRequest& request) {
  for (const auto& container : pod.containers) {
    if (!container.limits.contains(keys.excludes)) continue;
    return fmt::format("container \"{}\": {} cannot be combined with the annotations {} or {}; remove one",
                       excerpt(container.name), keys.excludes, keys.fraction, keys.memory);
  }
  const auto* name = pod.annotations.find(keys.container);
  const auto target = std::ranges::find_if(pod.containers, [&](const api::Container& container) {
    return name != nullptr ? container.name == *name : container.role == api::Role::app;
  });
  if (target == pod.containers.end()) {
    return bad(keys.container, pod.annotations.value(keys.container), "the name of one of the pod's containers");
  }
  request = one_card_for(pod, static_cast<std::size_t>(target - pod.containers.begin()));
  // The share is booked for the pod's whole life, whichever container uses it.
  request.role = api::Role::app;
  if (const auto* count = pod.annotations.find(keys.count)) {
    request.count = parse_digits(*count).value_or(0);
    if (request.count < 1 || request.count > most_cards)
      return bad(keys.count, *count, fmt::format("from 1 to {}", most_cards));
  }
  return read_size(pod, keys, request);
}

}  // namespace

void read_shares(const api::Pod& pod, PodRequest& pod_request, ParsedRequests& parsed) {
  ContainerRequest request;
  parsed.error = read_share(pod, pod_request.profile->keys.shares, request);
  if (!parsed.error) pod_request.containers.push_back(std::move(request));
}

}  // namespace gpugate::devices
