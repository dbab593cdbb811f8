#include "devices/occupancy.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace gpugate::devices {
namespace {

/// "id,type,memory,cores:" for each device of one container.
void read_devices(std::string_view segment, const Profile& profile, std::vector<Hold>& holds) {
  for (const auto device : split(segment, ':')) {
    const auto fields = split(device, ',');
    if (fields.size() < 4 || std::ssize(holds) >= most_cards) continue;
    const auto memory = parse_digits(fields[2]);
    const auto cores = parse_digits(fields[3]);
    if (!memory || !cores || std::max(*memory, *cores) > largest_card_mib) continue;
    const auto unit = profile.register_unit_mib();
    // A slice's position follows the card's id in brackets.
    holds.push_back({std::string(fields[0].substr(0, fields[0].find('['))), {}, *memory * unit, *cores});
  }
}

/// Empty segments are padding that some releases leave out, so the others are paired with the GPU containers.
std::vector<Hold> read_record(std::string_view record, const Demand& demand) {
  auto segments = split(record, ';');
  std::erase(segments, std::string_view{});
  const bool includes_init = segments.size() == demand.asks.size();
  std::vector<Hold> holds;
  for (std::size_t i = 0; i < segments.size(); ++i) {
    if (!includes_init || demand.asks[i].role != Role::init) read_devices(segments[i], *demand.profile, holds);
  }
  return holds;
}

/// Pods that share a card carry the same group: as the label's value, or for several cards, in its key.
std::vector<std::string> groups_of(const Pod& pod, const std::string& label) {
  std::vector<std::string> groups;
  for (const auto& [key, value] : pod.labels) {
    if (!label.empty() && (key == label || key.starts_with(label + "/"))) groups.push_back(value);
  }
  return groups;
}

}  // namespace

Seating seating_of(const Pod& pod, const Demand& demand, const Price& price) {
  const auto& keys = demand.profile->allocation;
  Seating seating{pod.nodes.node_name, {}};
  if (seating.node.empty()) seating.node = pod.annotations.value(keys.node);
  if (seating.node.empty()) return seating;
  if (const auto* record = pod.annotations.find(keys.record)) {
    seating.holds = read_record(*record, demand);
    return seating;
  }
  const auto groups = groups_of(pod, keys.group_label);
  for (std::size_t i = 0; i < demand.asks.size(); ++i) {
    const auto& ask = demand.asks[i];
    for (std::int64_t n = 0; n < ask.count && ask.role != Role::init && std::ssize(seating.holds) < most_cards; ++n) {
      const auto position = seating.holds.size();
      auto name =
          position < groups.size() ? groups[position] : fmt::format("{}/{}/{}", pod.name_space, pod.name, position);
      seating.holds.push_back({std::move(name), ask.slice, price.parts[i].memory_mib.value() / ask.count, ask.cores});
    }
  }
  return seating;
}

void Occupancy::change(const Seating& seating, std::int64_t sign) {
  if (seating.holds.empty()) return;
  auto& cards = nodes_[seating.node];
  for (const auto& hold : seating.holds) {
    const auto entry = cards.try_emplace({hold.card, hold.slice}).first;
    entry->second += {sign, sign * hold.memory_mib, sign * hold.cores};
    if (entry->second.sharers == 0) cards.erase(entry);
  }
  if (cards.empty()) nodes_.erase(seating.node);
}

std::vector<Use> Occupancy::of(const Node& node, const Stock& stock) const {
  std::vector<Use> uses(stock.shape->cards.size());
  const auto* held = lookup(nodes_, node.name);
  if (held == nullptr) return uses;
  const auto identities = stock.identities();
  std::vector<std::pair<std::string_view, Use>> unnamed;
  for (const auto& [key, use] : *held) {
    const auto named = std::ranges::find(*identities, key.first, &CardIdentity::id);
    if (named == identities->end()) {
      unnamed.emplace_back(key.second, use);
    } else {
      uses[static_cast<std::size_t>(named - identities->begin())] += use;
    }
  }
  for (const auto& [slice, use] : unnamed) {
    Use* least = nullptr;
    for (std::size_t i = 0; i < uses.size(); ++i) {
      if (stock.shape->cards[i].slice == slice && (least == nullptr || uses[i].sharers < least->sharers))
        least = &uses[i];
    }
    if (least != nullptr) *least += use;
  }
  return uses;
}

}  // namespace gpugate::devices
