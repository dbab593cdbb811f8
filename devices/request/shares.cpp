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

/// The annotations that give one container's share in bytes.
struct ContainerShare {
  std::string_view container;
  const StringMap::Entry* request = nullptr;
  const StringMap::Entry* limit = nullptr;

  /// A limit alone is the request too.
  [[nodiscard]] const StringMap::Entry* booked() const { return request != nullptr ? request : limit; }
};

Error find_container_share(const api::Pod& pod, const ShareKeys& keys, ContainerShare& share) {
  for (const auto& entry : pod.annotations) {
    const auto requested = match_wildcard(keys.container_request, entry.first);
    const auto container = requested ? requested : match_wildcard(keys.container_limit, entry.first);
    if (!container || entry.first.empty()) continue;
    if (const auto* other = share.booked(); other != nullptr && share.container != *container) {
      return fmt::format("annotations {} and {} are for two containers, but only one can have a share; keep one",
                         excerpt(other->first), excerpt(entry.first));
    }
    const auto bytes = api::parse_quantity(entry.second);
    if (!bytes || bytes->negative || bytes->value.zero()) {
      return bad(excerpt(entry.first), entry.second, R"(a size in bytes above 0, such as "4Gi")");
    }
    share.container = *container;
    (requested ? share.request : share.limit) = &entry;
  }
  return std::nullopt;
}

std::int64_t bytes_in(const StringMap::Entry& annotation) {
  return api::parse_quantity(annotation.second).value_or(api::Quantity()).value.value();
}

Error read_container_size(const api::Pod& pod, const ShareKeys& keys, const ContainerShare& share,
                          ContainerRequest& request) {
  const auto& booked = *share.booked();
  request.memory_mib = divide_up(bytes_in(booked), api::bytes_per_mib);
  const auto clash = [](std::string_view a, std::string_view b, std::string_view problem) {
    return fmt::format("annotations {} and {} {}", excerpt(a), excerpt(b), problem);
  };
  if (share.limit != nullptr && bytes_in(booked) > bytes_in(*share.limit)) {
    return clash(booked.first, share.limit->first, "ask for more than the limit; lower the request");
  }
  for (const auto* older : {&keys.fraction, &keys.memory}) {
    if (share.limit != nullptr && pod.annotations.contains(*older)) {
      return clash(share.limit->first, *older, "cannot both be set; keep one");
    }
  }
  const auto* memory = pod.annotations.find(keys.memory);
  if (memory != nullptr && parse_digits(*memory) != request.memory_mib) {
    return clash(booked.first, keys.memory, "give two sizes; keep one");
  }
  return std::nullopt;
}

/// Whole cards and slices, which the same scheduler hands out.
Error check_no_other_cards(const api::Pod& pod, const Profile& profile, const Catalog& catalog) {
  for (const auto& container : pod.containers) {
    for (const auto& [resource, amount] : container.limits) {
      const auto* slicer = catalog.slicer_of(resource);
      const bool is_slice = slicer != nullptr && slicer->name == profile.inventory.cards_from.front() && amount != "0";
      if (resource != profile.keys.shares.excludes && !is_slice) continue;
      return fmt::format("container \"{}\": {} cannot be combined with the annotation {}; remove one",
                         excerpt(container.name), excerpt(resource), excerpt(profile.share_among(pod.annotations)));
    }
  }
  return std::nullopt;
}

Error choose_container(const api::Pod& pod, const ShareKeys& keys, const ContainerShare& share,
                       ContainerRequest& request) {
  const auto* named = pod.annotations.find(keys.container);
  const auto* booked = share.booked();
  if (booked != nullptr && named != nullptr && *named != share.container) {
    return bad(keys.container, *named,
               fmt::format("\"{}\", as in {}", excerpt(share.container), excerpt(booked->first)));
  }
  const auto target = std::ranges::find_if(pod.containers, [&](const api::Container& container) {
    if (booked != nullptr) return container.name == share.container;
    return named != nullptr ? container.name == *named : container.role == api::Role::app;
  });
  if (target == pod.containers.end() && booked != nullptr) {
    return fmt::format("annotation {} is for the container \"{}\", which the pod does not have", excerpt(booked->first),
                       excerpt(share.container));
  }
  if (target == pod.containers.end()) {
    return bad(keys.container, pod.annotations.value(keys.container), "the name of one of the pod's containers");
  }
  request = one_card_for(pod, static_cast<std::size_t>(target - pod.containers.begin()));
  // The share is booked for the pod's whole life, whichever container uses it.
  request.role = api::Role::app;
  return std::nullopt;
}

Error read_share(const api::Pod& pod, const Profile& profile, const Catalog& catalog, ContainerRequest& request) {
  const auto& keys = profile.keys.shares;
  ContainerShare share;
  if (auto error = check_no_other_cards(pod, profile, catalog)) return error;
  if (auto error = find_container_share(pod, keys, share)) return error;
  if (auto error = choose_container(pod, keys, share, request)) return error;
  if (const auto* count = pod.annotations.find(keys.count)) {
    request.count = parse_digits(*count).value_or(0);
    if (request.count < 1 || request.count > most_cards)
      return bad(keys.count, *count, fmt::format("from 1 to {}", most_cards));
  }
  return share.booked() != nullptr ? read_container_size(pod, keys, share, request) : read_size(pod, keys, request);
}

}  // namespace

void read_shares(const PodReading& reading, PodRequest& pod_request, ParsedRequests& parsed) {
  ContainerRequest request;
  parsed.error = read_share(*reading.pod, *pod_request.profile, *reading.context->catalog, request);
  if (!parsed.error) pod_request.containers.push_back(std::move(request));
}

}  // namespace gpugate::devices
