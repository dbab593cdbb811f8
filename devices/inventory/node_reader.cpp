#include "devices/inventory/node_reader.hpp"

#include <fmt/format.h>

#include <map>

#include "api/quantity.hpp"
#include "base/text.hpp"
#include "devices/inventory/registers.hpp"

namespace gpugate::devices {
namespace {

using Cards = std::vector<ListedCard>;
using Format = InventorySource::Format;

/// 0 if the resource is absent. The kubelet never removes a stale resource; it sets it to 0, which means the same.
std::int64_t allocatable(const api::Node& node, std::string_view resource) {
  const auto quantity = api::parse_quantity(node.allocatable.value(resource));
  return quantity && !quantity->negative ? quantity->value.value() : 0;
}

void append_copies(Cards& cards, Card card, std::int64_t count, const std::string& id_prefix) {
  if (count > most_cards) throw std::runtime_error(fmt::format("more than {} cards", most_cards));
  if (card.memory_mib > largest_card_mib) throw std::runtime_error("a card of more than 16 TiB");
  for (std::int64_t i = 0; i < count; ++i) {
    card.index = static_cast<std::int64_t>(cards.size());
    cards.push_back({card, {id_prefix + std::to_string(card.index)}});
  }
}

/// A sharing plugin advertises each card many times over.
bool has_register(const api::Node& node, const std::string& count_resource, const Catalog& catalog) {
  return std::ranges::any_of(catalog.all(), [&](const Profile& other) {
    return other.resource(Value::count) == count_resource && node.annotations.contains(other.inventory.annotation);
  });
}

Cards from_labels(const api::Node& node, const Profile& profile, const Catalog& catalog) {
  const auto& names = profile.inventory.labels;
  const auto number = [&](const std::string& label) { return parse_digits(node.labels.value(label)).value_or(0); };
  Cards cards;
  if (const auto offered = allocatable(node, profile.resource(Value::count)); offered > 0) {
    Card card;
    card.model = node.labels.value(names.model);
    // Old releases of GPU feature discovery wrote bytes.
    const auto memory = number(names.memory);
    card.memory_mib = memory >= api::bytes_per_mib ? memory / api::bytes_per_mib : memory;
    const auto labelled = (Amount(number(names.count)) * std::max<std::int64_t>(number(names.replicas), 1)).value();
    // On a node with several models, the labels count only one of them.
    const bool labels_suffice = labelled > 0 && has_register(node, profile.resource(Value::count), catalog);
    append_copies(cards, card, labels_suffice ? labelled : std::max(labelled, std::min(offered, most_cards)),
                  node.name + "-");
    for (auto& listed : cards) listed.identity.healthy = listed.card.index < offered;
  }
  for (const auto& resource : node.allocatable) {
    if (const auto slice = slice_card(resource.first, profile)) {
      append_copies(cards, *slice, allocatable(node, resource.first), node.name + "-");
    }
  }
  return cards;
}

Cards from_capacity(const api::Node& node, const Profile& profile, const std::string& id_prefix) {
  auto count = allocatable(node, profile.resource(Value::count));
  auto cores = (Amount(count) * profile.units.cores_per_device).value();
  if (profile.inventory.counted_by_cores) {
    cores = allocatable(node, profile.resource(Value::cores));
    count = divide_up(cores, profile.units.cores_per_device);
  }
  Cards cards;
  if (count == 0) return cards;
  Card card;
  card.model = profile.name;
  card.cores = profile.units.cores_per_device;
  const auto total_mib = Amount(allocatable(node, profile.resource(Value::memory))) * profile.unit_mib();
  card.memory_mib = total_mib.zero() ? profile.inventory.memory_mib : (total_mib * card.cores).value() / cores;
  append_copies(cards, card, count, id_prefix);
  return cards;
}

Cards read_source(const api::Node& node, const Profile& profile, const Catalog& catalog) {
  const auto& source = profile.inventory;
  const auto id_prefix = [&] { return node.name + "-" + source.id_infix + (source.id_infix.empty() ? "" : "-"); };
  if (source.format == Format::labels) return from_labels(node, profile, catalog);
  if (source.format == Format::capacity) return from_capacity(node, profile, id_prefix());

  const auto text = node.annotations.value(source.annotation);
  if (source.format == Format::none || text.empty() || allocatable(node, profile.resource(Value::count)) == 0)
    return {};
  auto cards =
      source.format == Format::records ? read_register(text, profile) : read_slice_table(text, profile, id_prefix());
  if (std::ssize(cards) > most_cards) throw std::runtime_error(fmt::format("more than {} cards", most_cards));
  const auto cordoned = comma_items(node.annotations.value(source.cordon_annotation));
  for (auto& listed : cards) listed.identity.healthy &= !includes(cordoned, listed.identity.id);
  return cards;
}

Partitioning partitioning(const api::Node& node, const Profile& profile) {
  const auto is_slice = [&](const StringMap::Entry& resource) {
    return !profile.keys.slice_prefix.empty() && resource.first.starts_with(profile.keys.slice_prefix) &&
           allocatable(node, resource.first) > 0;
  };
  const auto* label = node.labels.find(profile.inventory.labels.partitioned);
  if (label != nullptr ? !parse_go_bool(*label).value_or(false) : std::ranges::none_of(node.allocatable, is_slice)) {
    return Partitioning::none;
  }
  const auto strategy = node.labels.value(profile.inventory.labels.strategy);
  if (strategy == "single") return Partitioning::single;
  return strategy == "mixed" ? Partitioning::mixed : Partitioning::other;
}

NodeCards make_offer(Cards cards, Partitioning partitioned) {
  // A register's order changes from scan to scan, which must not look like a new shape.
  std::ranges::sort(cards, [](const ListedCard& a, const ListedCard& b) {
    return std::tie(b.card.memory_mib, a.card.index, a.identity.id) <
           std::tie(a.card.memory_mib, b.card.index, b.identity.id);
  });
  Shape shape{{}, partitioned};
  CardIds::List identities;
  identities.reserve(cards.size());
  for (auto& listed : cards) {
    shape.cards.push_back(std::move(listed.card));
    identities.push_back(std::move(listed.identity));
  }
  CardIds ids(std::move(identities), shape);
  return {nullptr, std::make_shared<const Shape>(std::move(shape)), std::move(ids)};
}

/// Gives each dialect the first of its sources that states a size, or failing that, the first that has cards.
std::vector<NodeCards> share_out(const std::map<std::string, NodeCards>& sources, const Catalog& catalog) {
  const auto is_sized = [](const NodeCards& offer) { return offer.shape->cards.front().memory_mib > 0; };
  std::vector<NodeCards> offers;
  for (const auto* profile : catalog.enabled()) {
    const NodeCards* chosen = nullptr;
    for (const auto& name : profile->inventory.cards_from) {
      const auto* source = lookup(sources, name);
      if (source != nullptr && (chosen == nullptr || (!is_sized(*chosen) && is_sized(*source)))) chosen = source;
    }
    if (chosen != nullptr) offers.push_back({profile, chosen->shape, chosen->ids});
  }
  return offers;
}

}  // namespace

std::optional<Card> slice_card(std::string_view resource, const Profile& profile) {
  if (profile.keys.slice_prefix.empty() || !resource.starts_with(profile.keys.slice_prefix)) return std::nullopt;
  const auto name = parse_slice_name(resource.substr(profile.keys.slice_prefix.size()));
  if (name.width == 0 || name.gib == 0) return std::nullopt;
  constexpr std::int64_t widest_slice = 7;
  Card card;
  card.model = card.slice = resource;
  card.memory_mib = name.gib * 1024;
  card.cores = divide_up(profile.units.cores_per_device * std::min(name.width, widest_slice), widest_slice);
  return card;
}

GpuNode read_cards(api::Node facts, const Catalog& catalog) {
  std::map<std::string, NodeCards> sources;
  for (const auto& profile : catalog.all()) {
    const auto draws_on_it = [&](const Profile* user) { return includes(user->inventory.cards_from, profile.name); };
    if (!profile.enabled && std::ranges::none_of(catalog.enabled(), draws_on_it)) continue;
    try {
      auto cards = read_source(facts, profile, catalog);
      if (!cards.empty()) sources[profile.name] = make_offer(std::move(cards), partitioning(facts, profile));
    } catch (const std::runtime_error& error) {
      const auto& where = profile.inventory.annotation.empty() ? profile.name : profile.inventory.annotation;
      throw std::runtime_error(fmt::format("{}: {}", where, error.what()));
    }
  }
  return {std::move(facts.name), std::move(facts.labels), GpuNode::Presence::present, std::move(facts.taints),
          share_out(sources, catalog)};
}

GpuNode pool_node(const Pool& pool, std::string name, const Catalog& catalog) {
  const auto* profile = catalog.find(pool.dialect);
  Card card;
  card.model = pool.model;
  card.memory_mib = pool.memory_mib;
  card.cores = profile->units.cores_per_device;
  Cards cards;
  append_copies(cards, card, pool.cards, name + "-");
  auto offers =
      share_out({{profile->inventory.cards_from.front(), make_offer(std::move(cards), Partitioning::none)}}, catalog);
  return {std::move(name), pool.labels, GpuNode::Presence::pool, {}, std::move(offers)};
}

}  // namespace gpugate::devices
