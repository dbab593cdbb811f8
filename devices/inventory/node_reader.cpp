#include "devices/inventory/node_reader.hpp"

#include <fmt/format.h>

#include <map>

#include "base/text.hpp"
#include "devices/inventory/offered_cards.hpp"
#include "devices/inventory/registers.hpp"

namespace gpugate::devices {
namespace {

using Cards = std::vector<ListedCard>;
using Format = InventorySource::Format;

/// What one profile's way of reading finds on a node.
struct Source {
  Cards cards;
  Origin origin = Origin::counted;
  Partitioning partitioning = Partitioning::none;

  [[nodiscard]] bool is_sized() const { return cards.front().card.memory_mib > 0; }
};
using Sources = std::map<std::string, Source>;  // by profile

bool is_shared_out(const api::Node& node, const std::string& count_resource, const Catalog& catalog) {
  return allocatable(node, count_resource) > 0 && std::ranges::any_of(catalog.all(), [&](const Profile& other) {
           return other.resource(Value::count) == count_resource &&
                  node.annotations.contains(other.inventory.annotation);
         });
}

Cards registered_cards(const api::Node& node, const Profile& profile, const std::string& id_prefix) {
  const auto& source = profile.inventory;
  const auto text = node.annotations.value(source.annotation);
  auto cards =
      source.format == Format::records ? read_register(text, profile) : read_slice_table(text, profile, id_prefix);
  if (std::ssize(cards) > most_cards) throw std::runtime_error(fmt::format("more than {} cards", most_cards));
  const auto cordoned = comma_items(node.annotations.value(source.cordon_annotation));
  const auto labelled = std::min(parse_digits(node.labels.value(card_size_label)).value_or(0), largest_card_mib);
  for (auto& [card, identity] : cards) {
    identity.healthy &= !includes(cordoned, identity.id);
    if (card.memory_mib == 0) card.memory_mib = labelled;
  }
  return cards;
}

Source read_source(const api::Node& node, const Profile& profile, const Catalog& catalog) {
  const auto& source = profile.inventory;
  const auto& count = profile.resource(Value::count);
  const auto id_prefix = [&] { return node.name + "-" + source.id_infix + (source.id_infix.empty() ? "" : "-"); };
  if (source.format == Format::capacity) return {capacity_cards(node, profile, id_prefix())};
  if (source.format == Format::labels) {
    return {labelled_cards(node, profile, is_shared_out(node, count, catalog)), Origin::counted,
            partitioning_of(node, profile)};
  }
  if (!source.has_register() || allocatable(node, count) == 0) return {};
  if (!node.annotations.value(source.annotation).empty())
    return {registered_cards(node, profile, id_prefix()), Origin::listed};
  // The vendor's own plugin serves the count. Some vendors have a profile for just that.
  const bool is_ours_to_price = profile.keys.used_alone[Value::count] && catalog.uses_of(count).size() == 1;
  return {is_ours_to_price ? labelled_cards(node, profile, false) : Cards(), Origin::stock};
}

void size_from_pool(Cards& cards, const Pool* pool) {
  for (auto& listed : cards) {
    if (pool == nullptr || listed.card.memory_mib > 0) continue;
    listed.card.memory_mib = pool->memory_mib;
    if (listed.card.model.empty()) listed.card.model = pool->model;
  }
}

NodeCards make_offer(const Profile* profile, Source source) {
  // A register's order changes from scan to scan, which must not look like a new shape.
  std::ranges::sort(source.cards, [](const ListedCard& a, const ListedCard& b) {
    return std::tie(b.card.memory_mib, a.card.index, a.identity.id) <
           std::tie(a.card.memory_mib, b.card.index, b.identity.id);
  });
  Shape shape{{}, source.partitioning, source.origin};
  CardIds::List identities;
  identities.reserve(source.cards.size());
  for (auto& listed : source.cards) {
    shape.cards.push_back(std::move(listed.card));
    identities.push_back(std::move(listed.identity));
  }
  CardIds ids(std::move(identities), shape);
  return {profile, std::make_shared<const Shape>(std::move(shape)), std::move(ids)};
}

/// The count of the vendor's own plugin, for a dialect whose pods are placed by that.
std::string_view stock_count(const Profile& profile) {
  return profile.left_alone ? profile.resource(Value::count) : profile.keys.shares.excludes;
}

/// Such a dialect learns only models and sizes from a register. The slices that the node offers stay its own.
Source borrow(const Source& lender, const Source* own, const std::string& node) {
  Source source{{}, Origin::borrowed, own != nullptr ? own->partitioning : Partitioning::none};
  for (const auto& listed : lender.cards) {
    Card card;
    card.model = listed.card.model;
    card.memory_mib = listed.card.memory_mib;
    append_copies(source.cards, card, 1, node + "-");
  }
  for (std::size_t i = 0; own != nullptr && i < own->cards.size(); ++i) {
    if (!own->cards[i].card.slice.empty()) append_copies(source.cards, own->cards[i].card, 1, node + "-");
  }
  return source;
}

/// Gives each dialect the first of its sources that states a size, or failing that, the first that has cards.
std::vector<NodeCards> share_out(const Sources& sources, const std::string& node, const Catalog& catalog) {
  std::vector<NodeCards> offers;
  for (const auto* profile : catalog.enabled()) {
    const Source* chosen = nullptr;
    bool borrows = false;
    for (const auto& name : profile->inventory.cards_from) {
      const auto* source = lookup(sources, name);
      if (source == nullptr || (chosen != nullptr && (chosen->is_sized() || !source->is_sized()))) continue;
      const auto& lender = *catalog.find(name);
      const bool is_loan = &lender != profile && lender.inventory.has_register() && !stock_count(*profile).empty();
      if (is_loan && lender.resource(Value::count) != stock_count(*profile)) continue;
      chosen = source;
      borrows = is_loan;
    }
    if (chosen == nullptr) continue;
    offers.push_back(make_offer(profile, borrows ? borrow(*chosen, lookup(sources, profile->name), node) : *chosen));
  }
  return offers;
}

DormantCards dormant_cards(const StringMap& labels, const Catalog& catalog) {
  for (const auto& profile : catalog.all()) {
    for (const auto& key : profile.inventory.labels.model) {
      if (const auto model = labels.value(key); !model.empty())
        return {catalog.find(profile.quota_of), std::string(model)};
    }
  }
  return {};
}

StringMap requestable(const StringMap& allocatable) {
  StringMap kept;
  for (const auto& [resource, amount] : allocatable) {
    if (resource == "cpu" || resource == "memory" || resource.find('/') != std::string::npos)
      kept.add(resource, amount);
  }
  return kept;
}

}  // namespace

NodeReading read_cards(api::Node facts, const Catalog& catalog, std::span<const Pool> pools) {
  Sources sources;
  std::string errors;
  for (const auto& profile : catalog.all()) {
    const auto draws_on_it = [&](const Profile* user) { return includes(user->inventory.cards_from, profile.name); };
    if (!profile.enabled && std::ranges::none_of(catalog.enabled(), draws_on_it)) continue;
    try {
      auto source = read_source(facts, profile, catalog);
      if (source.cards.empty()) continue;
      size_from_pool(source.cards, pool_of(facts, profile, pools, catalog));
      sources[profile.name] = std::move(source);
    } catch (const std::runtime_error& error) {
      const auto& where = profile.inventory.annotation.empty() ? profile.name : profile.inventory.annotation;
      errors += fmt::format("{}{}: {}", errors.empty() ? "" : "; ", where, error.what());
    }
  }
  std::erase_if(facts.taints, [](const api::Taint& taint) { return taint.effect == "PreferNoSchedule"; });
  auto offers = share_out(sources, facts.name, catalog);
  auto dormant = offers.empty() ? dormant_cards(facts.labels, catalog) : DormantCards();
  return {{std::move(facts.name), std::move(facts.labels), GpuNode::Presence::present, std::move(facts.taints),
           std::move(offers), requestable(facts.allocatable), std::move(dormant)},
          std::move(errors)};
}

GpuNode pool_node(const Pool& pool, std::string name, const Catalog& catalog) {
  const auto* profile = catalog.find(pool.dialect);
  Card card;
  card.model = pool.model;
  card.memory_mib = pool.memory_mib;
  card.cores = profile->units.cores_per_device;
  Source source{{}, Origin::listed};
  append_copies(source.cards, card, pool.cards, name + "-");
  const auto& from = profile->inventory.cards_from;
  auto offers = share_out({{includes(from, profile->name) ? profile->name : from.front(), source}}, name, catalog);
  return {std::move(name), labels_of(pool, catalog), GpuNode::Presence::pool, {}, std::move(offers)};
}

bool set_awaits_labels(GpuNode& node, bool awaits) {
  bool any_unsized = false;
  for (auto& offer : node.offers) {
    if (offer.shape->cards.back().memory_mib > 0) continue;
    auto shape = *offer.shape;
    shape.awaits_labels = awaits;
    offer.shape = std::make_shared<const Shape>(std::move(shape));
    any_unsized = true;
  }
  return any_unsized;
}

}  // namespace gpugate::devices
