#include "devices/inventory/offered_cards.hpp"

#include <fmt/format.h>

#include "api/quantity.hpp"
#include "base/text.hpp"
#include "devices/inventory/card_table.hpp"
#include "devices/inventory/registers.hpp"

namespace gpugate::devices {
namespace {

using Labels = InventorySource::Labels;

std::int64_t amount_in(const StringMap& amounts, std::string_view resource) {
  const auto quantity = api::parse_quantity(amounts.value(resource));
  return quantity && !quantity->negative ? quantity->value.value() : 0;
}

std::int64_t label_number(const api::Node& node, std::string_view key) {
  return parse_digits(node.labels.value(key)).value_or(0);
}

std::int64_t first_number(const api::Node& node, std::span<const std::string> keys, std::int64_t above = 0) {
  const auto found = std::ranges::find_if(keys, [&](const auto& key) { return label_number(node, key) > above; });
  return found != keys.end() ? label_number(node, *found) : above;
}

std::string_view first_text(const api::Node& node, std::span<const std::string> keys) {
  const auto found = std::ranges::find_if(keys, [&](const auto& key) { return !node.labels.value(key).empty(); });
  return found != keys.end() ? node.labels.value(*found) : std::string_view();
}

/// From KEY: 192G, or from the KEY.192G of a node with unlike cards, of which the largest counts.
std::int64_t largest_gib(const api::Node& node, std::span<const std::string> keys) {
  std::int64_t largest = 0;
  for (const auto& key : keys) {
    for (const auto& [label, value] : node.labels) {
      const auto gib = label == key ? match_wildcard("*G", value) : match_wildcard(key + ".*G", label);
      largest = std::max(largest, parse_digits(gib.value_or("")).value_or(0));
    }
  }
  return largest;
}

std::int64_t labelled_mib(const api::Node& node, const Labels& names) {
  if (const auto given = label_number(node, card_size_label); given > 0) return given;
  // Old releases of GPU feature discovery wrote bytes.
  const auto memory = first_number(node, names.memory);
  if (memory > 0) return memory >= api::bytes_per_mib ? memory / api::bytes_per_mib : memory;
  return (Amount(largest_gib(node, names.memory_gib)) * api::mib_per_gib).value();
}

void cut_to(Card& card, const SliceName& slice, std::string_view cut_from) {
  const auto* known = nearest_card(cut_from, 0);
  card.memory_mib = slice.gib * api::mib_per_gib;
  card.cores = slice_cores(slice.width, known != nullptr ? known->mig_slots : usual_mig_slots);
}

Card described_card(const api::Node& node, const Profile& profile) {
  const auto& names = profile.inventory.labels;
  Card card;
  card.cores = profile.units.cores_per_device;
  card.model = first_text(node, names.model);
  card.memory_mib = labelled_mib(node, names);
  if (card.memory_mib == 0 || card.model.empty()) {
    const auto* known = names.model.empty() ? nullptr : identify_card(node.labels, card.model);
    if (card.memory_mib == 0) card.memory_mib = known != nullptr ? known->memory_mib : profile.inventory.memory_mib;
    if (card.model.empty() && known != nullptr) card.model = known->model;
  }
  return card;
}

/// On some nodes every card is cut alike, and the slices are offered as if they were cards.
void cut_if_all_alike(Card& card, const api::Node& node, const Labels& names) {
  const auto infix = names.slice_infix.empty() ? std::string::npos : card.model.find(names.slice_infix);
  const bool in_model = infix != std::string::npos;
  const auto slice = parse_slice_name(in_model ? std::string_view(card.model).substr(infix + names.slice_infix.size())
                                               : first_text(node, names.slice));
  if (slice.width == 0 || slice.gib == 0) return;
  cut_to(card, slice, card.model);
  // The labeller that names the slice gives its size too. The others give the whole card's.
  const auto measured = in_model && !names.memory.empty() ? label_number(node, names.memory.front()) : 0;
  if (measured > 0 && measured < api::bytes_per_mib) card.memory_mib = measured;
}

bool offers_slices(const api::Node& node, const Profile& profile) {
  return !profile.keys.slice_prefix.empty() && std::ranges::any_of(node.allocatable, [&](const auto& resource) {
    return resource.first.starts_with(profile.keys.slice_prefix) && allocatable(node, resource.first) > 0;
  });
}

/// What a node's labels say of one resource.
struct Labelled {
  std::int64_t cards;
  std::int64_t replicas;
};

/// A label promises replicas before the plugin serves them, and also where they go by another name.
std::int64_t replicas_served(const api::Node& node, const std::string& resource, Labelled labelled,
                             const Labels& names) {
  const auto& suffix = names.renamed_suffix;
  const bool is_renamed = !suffix.empty() && resource.ends_with(suffix);
  const bool are_elsewhere = !suffix.empty() && allocatable(node, resource + suffix) > 0;
  const bool are_served = is_renamed || (!are_elsewhere && allocatable(node, resource) > labelled.cards);
  return are_served ? std::clamp<std::int64_t>(labelled.replicas, 1, most_replicas) : 1;
}

/// A device that is in the node's capacity but not allocatable is unhealthy, and may come back.
void append_offered(std::vector<ListedCard>& cards, const Card& card, const api::Node& node,
                    const std::string& resource) {
  const auto cards_in = [&](const StringMap& amounts) {
    return std::min(divide_up(amount_in(amounts, resource), card.replicas), most_cards);
  };
  const auto healthy = cards_in(node.allocatable);
  const auto first_unhealthy = cards.size() + static_cast<std::size_t>(healthy);
  append_copies(cards, card, std::max(healthy, cards_in(node.capacity)), node.name + "-");
  for (auto i = first_unhealthy; i < cards.size(); ++i) cards[i].identity.healthy = false;
}

void append_slices(std::vector<ListedCard>& cards, const api::Node& node, const Profile& profile) {
  const auto& names = profile.inventory.labels;
  const auto model = described_card(node, profile).model;
  for (const auto& entry : node.allocatable) {
    const auto& resource = entry.first;
    auto slice = slice_card(resource, profile, model);
    if (!slice || allocatable(node, resource) == 0) continue;
    const std::string name(match_wildcard("*" + names.renamed_suffix, resource).value_or(resource));
    const auto figure = [&](const char* suffix) { return label_number(node, name + suffix); };
    if (figure(".memory") > 0) slice->memory_mib = figure(".memory");
    slice->replicas = replicas_served(node, resource, {figure(".count"), figure(".replicas")}, names);
    append_offered(cards, *slice, node, resource);
  }
}

}  // namespace

std::int64_t allocatable(const api::Node& node, std::string_view resource) {
  return amount_in(node.allocatable, resource);
}

void append_copies(std::vector<ListedCard>& cards, Card card, std::int64_t count, const std::string& id_prefix) {
  if (count > most_cards) throw std::runtime_error(fmt::format("more than {} cards", most_cards));
  if (card.memory_mib > largest_card_mib) throw std::runtime_error("a card of more than 16 TiB");
  for (std::int64_t i = 0; i < count; ++i) {
    card.index = std::ssize(cards);
    cards.push_back({card, {id_prefix + std::to_string(card.index)}});
  }
}

std::vector<ListedCard> labelled_cards(const api::Node& node, const Profile& profile, bool is_shared_out) {
  const auto& names = profile.inventory.labels;
  const auto& resource = profile.resource(Value::count);
  std::vector<ListedCard> cards;
  if (allocatable(node, resource) > 0) {
    auto card = described_card(node, profile);
    cut_if_all_alike(card, node, names);
    const auto labelled = first_number(node, names.count);
    if (!is_shared_out) {
      // The label also counts the cards that are cut into slices.
      const auto uncut = offers_slices(node, profile) ? 0 : labelled;
      card.replicas = replicas_served(node, resource, {uncut, first_number(node, names.replicas, 1)}, names);
      append_offered(cards, card, node, resource);
    } else if (card.memory_mib > 0) {
      append_copies(cards, card, labelled > 0 ? labelled : std::min(allocatable(node, resource), most_cards),
                    node.name + "-");
    }
  }
  if (offers_slices(node, profile)) append_slices(cards, node, profile);
  return cards;
}

std::vector<ListedCard> capacity_cards(const api::Node& node, const Profile& profile, const std::string& id_prefix) {
  auto count = allocatable(node, profile.resource(Value::count));
  auto cores = (Amount(count) * profile.units.cores_per_device).value();
  if (profile.inventory.counted_by_cores) {
    cores = allocatable(node, profile.resource(Value::cores));
    count = divide_up(cores, profile.units.cores_per_device);
  }
  std::vector<ListedCard> cards;
  if (count == 0) return cards;
  auto card = described_card(node, profile);
  if (card.model.empty()) card.model = profile.name;
  const auto total_mib = Amount(allocatable(node, profile.resource(Value::memory))) * profile.unit_mib();
  if (!total_mib.zero()) card.memory_mib = (total_mib * card.cores).value() / cores;
  append_copies(cards, card, count, id_prefix);
  return cards;
}

Partitioning partitioning_of(const api::Node& node, const Profile& profile) {
  const auto* label = node.labels.find(profile.inventory.labels.partitioned);
  if (label != nullptr ? !parse_go_bool(*label).value_or(false) : !offers_slices(node, profile))
    return Partitioning::none;
  const auto strategy = node.labels.value(profile.inventory.labels.strategy);
  if (strategy == "single") return Partitioning::single;
  return strategy == "mixed" ? Partitioning::mixed : Partitioning::other;
}

std::optional<Card> slice_card(std::string_view resource, const Profile& profile, std::string_view cut_from) {
  if (profile.keys.slice_prefix.empty() || !resource.starts_with(profile.keys.slice_prefix)) return std::nullopt;
  const auto name = parse_slice_name(resource.substr(profile.keys.slice_prefix.size()));
  if (name.width == 0 || name.gib == 0) return std::nullopt;
  Card card;
  card.model = card.slice = resource;
  card.cut_from = cut_from;
  cut_to(card, name, cut_from);
  return card;
}

}  // namespace gpugate::devices
