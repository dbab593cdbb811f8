#include "devices/forecast/occupancy.hpp"

#include <fmt/format.h>

#include "base/json/parse.hpp"
#include "base/text.hpp"
#include "devices/inventory/registers.hpp"

namespace gpugate::devices {
namespace {

/// "id,type,memory,cores:" for each device of one container.
void read_devices(std::string_view segment, const Profile& profile, std::vector<CardAllocation>& cards) {
  for (const auto device : split(segment, ':')) {
    const auto fields = split(device, ',');
    if (fields.size() < 4 || std::ssize(cards) >= most_cards) continue;
    const auto memory = parse_digits(fields[2]);
    const auto cores = parse_digits(fields[3]);
    if (!memory || !cores || std::max(*memory, *cores) > largest_card_mib) continue;
    const auto unit = profile.register_unit_mib();
    // A slice's position follows the card's id in brackets.
    cards.push_back({std::string(fields[0].substr(0, fields[0].find('['))), {}, *memory * unit, *cores});
  }
}

/// Empty segments are padding that some releases leave out, so the others are paired with the GPU containers.
std::vector<CardAllocation> read_record(std::string_view record, const PodRequest& pod_request) {
  auto segments = split(record, ';');
  std::erase(segments, std::string_view{});
  const bool includes_init = segments.size() == pod_request.containers.size();
  std::vector<CardAllocation> cards;
  for (std::size_t i = 0; i < segments.size(); ++i) {
    if (!includes_init || pod_request.containers[i].role != api::Role::init)
      read_devices(segments[i], *pod_request.profile, cards);
  }
  return cards;
}

/// A JSON list that gives each slice's card and place. One that cannot be read gives no places.
void read_places(std::string_view text, std::vector<CardAllocation>& cards) {
  const auto list = parse_json(text, {}, {.depth = 4, .kept_values = 16 * most_cards});
  try {
    for (const auto& slice : Field(list.value).items()) {
      const auto card = std::ranges::find_if(cards, [&](const CardAllocation& taken) {
        return taken.place == 0 && taken.card == slice["gpuUUID"].text();
      });
      if (card != cards.end()) card->place = read_place(slice["placement"]);
    }
  } catch (const FieldError&) {
    for (auto& card : cards) card.place = 0;
  }
}

/// Pods that share a card carry the same group: as the label's value, or for several cards, in its key.
std::vector<std::string> groups_of(const api::Pod& pod, const std::string& label) {
  std::vector<std::string> groups;
  for (const auto& [key, value] : pod.labels) {
    if (!label.empty() && (key == label || key.starts_with(label + "/"))) groups.push_back(value);
  }
  return groups;
}

}  // namespace

Allocation allocation_of(const api::Pod& pod, const PodRequest& pod_request, const Price& price) {
  const auto& keys = pod_request.profile->scheduler.allocation;
  Allocation allocation{pod.nodes.node_name, {}};
  if (allocation.node.empty()) allocation.node = pod.annotations.value(keys.node);
  if (allocation.node.empty()) return allocation;
  if (const auto* record = pod.annotations.find(keys.record)) {
    allocation.cards = read_record(*record, pod_request);
    if (const auto* slices = pod.annotations.find(keys.slices)) read_places(*slices, allocation.cards);
    return allocation;
  }
  const auto groups = groups_of(pod, keys.group_label);
  for (std::size_t i = 0; i < pod_request.containers.size(); ++i) {
    const auto& request = pod_request.containers[i];
    for (std::int64_t n = 0;
         n < request.count && request.role != api::Role::init && std::ssize(allocation.cards) < most_cards; ++n) {
      const auto position = allocation.cards.size();
      auto name =
          position < groups.size() ? groups[position] : fmt::format("{}/{}/{}", pod.name_space, pod.name, position);
      allocation.cards.push_back({std::move(name), request.slice, price.parts[i].memory_mib.value() / request.count,
                                  price.parts[i].cores.value() / request.count});
    }
  }
  return allocation;
}

void Occupancy::change(const Allocation& allocation, std::int64_t sign) {
  if (allocation.cards.empty()) return;
  auto& used = nodes_[allocation.node];
  for (const auto& taken : allocation.cards) {
    const auto entry = used.try_emplace({taken.card, taken.slice}).first;
    entry->second += {sign, sign * taken.memory_mib, sign * taken.cores, sign * taken.place};
    if (entry->second.sharers == 0) used.erase(entry);
  }
  if (used.empty()) nodes_.erase(allocation.node);
}

std::vector<CardUsage> Occupancy::of(const GpuNode& node, const NodeCards& offer) const {
  std::vector<CardUsage> uses(offer.shape->cards.size());
  const auto* held = lookup(nodes_, node.name);
  if (held == nullptr) return uses;
  const auto identities = offer.identities();
  std::vector<std::pair<std::string_view, CardUsage>> unnamed;
  for (const auto& [key, use] : *held) {
    const auto named = std::ranges::find(*identities, key.first, &CardIdentity::id);
    if (named == identities->end()) {
      unnamed.emplace_back(key.second, use);
    } else {
      uses[static_cast<std::size_t>(named - identities->begin())] += use;
    }
  }
  for (const auto& [slice, use] : unnamed) {
    CardUsage* least = nullptr;
    for (std::size_t i = 0; i < uses.size(); ++i) {
      if (offer.shape->cards[i].slice == slice && (least == nullptr || uses[i].sharers < least->sharers))
        least = &uses[i];
    }
    if (least != nullptr) *least += use;
  }
  return uses;
}

}  // namespace gpugate::devices
