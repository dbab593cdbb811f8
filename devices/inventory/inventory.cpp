#include "devices/inventory/inventory.hpp"

#include <utility>

#include "devices/profile/profile.hpp"

namespace gpugate::devices {
namespace {

std::size_t label_hash(std::string_view key, std::string_view value) {
  constexpr std::size_t mixer = 1099511628211U;
  return (StringHash{}(key)*mixer) ^ StringHash {}(value);
}

/// The hashes of the cards' ids, if a pod can pick cards by id.
std::vector<std::size_t> nameable_cards(const NodeCards& offer) {
  const auto& selectors = offer.profile->keys.selectors;
  std::vector<std::size_t> hashes;
  if (selectors.use_uuid.empty() && selectors.no_use_uuid.empty()) return hashes;
  const auto identities = offer.identities();
  for (const auto& card : *identities) hashes.push_back(StringHash{}(card.id));
  return hashes;
}

}  // namespace

bool ShapeGroup::may_have(std::string_view key, std::string_view value) const {
  return label_counts_.contains(label_hash(key, value));
}

ShapeGroup::Nodes ShapeGroup::nodes_with_cards(std::span<const std::string> ids) const {
  Nodes found;
  for (const auto& id : ids) {
    for (auto [owner, end] = card_owners_.equal_range(StringHash{}(id)); owner != end; ++owner) {
      found.emplace(owner->second->name, owner->second);
    }
  }
  return found;
}

bool ShapeGroup::may_match(const api::NodeConstraints& constraints) const {
  const auto any_of_in = [](const std::vector<api::Requirement>& requirements, const auto& is_here) {
    return std::ranges::all_of(requirements, [&](const api::Requirement& r) {
      return r.op != api::Requirement::Operator::in ||
             std::ranges::any_of(r.values, [&](const std::string& value) { return is_here(r.key, value); });
    });
  };
  const auto label_is_here = [&](std::string_view key, std::string_view value) { return may_have(key, value); };
  const auto name_is_here = [&](std::string_view /*key*/, std::string_view name) { return nodes_.contains(name); };
  const auto may_match_term = [&](const api::AffinityTerm& term) {
    return any_of_in(term.labels, label_is_here) && any_of_in(term.name, name_is_here);
  };
  return std::ranges::all_of(constraints.selector, [&](const auto& e) { return may_have(e.first, e.second); }) &&
         (constraints.terms.empty() || std::ranges::any_of(constraints.terms, may_match_term));
}

const GpuNode* ShapeGroup::first_match(const api::NodeConstraints& constraints, const Nodes& except) const {
  if (!constraints.node_name.empty()) {
    const auto* named = lookup(nodes_, constraints.node_name);
    return named != nullptr && !except.contains((*named)->name) && constraints.accepts((*named)->name, (*named)->labels)
               ? *named
               : nullptr;
  }
  if (!may_match(constraints)) return nullptr;
  for (const auto& [name, node] : nodes_) {
    if (!except.contains(name) && constraints.accepts(node->name, node->labels)) return node;
  }
  return nullptr;
}

std::size_t ShapeGroup::gather_label(const std::string& key, std::set<std::string>& values) const {
  const auto* first = nodes_.begin()->second->labels.find(key);
  if (first != nullptr && std::cmp_equal(label_counts_.at(label_hash(key, *first)), nodes_.size())) {
    values.insert(*first);
    return 0;
  }
  std::size_t lacking = 0;
  for (const auto& [name, node] : nodes_) {
    if (const auto* value = node->labels.find(key)) {
      values.insert(*value);
    } else {
      ++lacking;
    }
  }
  return lacking;
}

void ShapeGroup::count_labels(const GpuNode& node, int change) {
  for (const auto& [key, value] : node.labels) {
    const auto hash = label_hash(key, value);
    label_counts_[hash] += change;
    if (label_counts_[hash] == 0) label_counts_.erase(hash);
  }
}

void ShapeGroup::add(const GpuNode& node, const NodeCards& offer) {
  nodes_.emplace(node.name, &node);
  count_labels(node, 1);
  for (const auto hash : nameable_cards(offer)) card_owners_.emplace(hash, &node);
}

void ShapeGroup::remove(const GpuNode& node, const NodeCards& offer) {
  if (nodes_.erase(node.name) == 0) return;
  count_labels(node, -1);
  for (const auto hash : nameable_cards(offer)) {
    const auto [first, end] = card_owners_.equal_range(hash);
    card_owners_.erase(std::find_if(first, end, [&](const auto& owner) { return owner.second == &node; }));
  }
}

bool Inventory::put(GpuNode node) {
  if (node.offers.empty() && node.dormant.model.empty()) return erase(node.name);
  if (const auto* old = lookup(node.offers.empty() ? dormant_ : nodes_, node.name); old != nullptr && *old == node)
    return false;
  erase(node.name);
  if (node.offers.empty()) {
    auto& kept = dormant_[node.name];
    kept = std::move(node);
    return true;
  }
  auto& stored = nodes_[node.name];
  stored = std::move(node);
  for (auto& offer : stored.offers) {
    auto& groups = groups_[offer.profile];
    auto group = std::ranges::find_if(groups, [&](const ShapeGroup& g) { return *g.shape() == *offer.shape; });
    if (group == groups.end()) group = groups.emplace(group, offer.shape);
    offer.shape = group->shape();
    group->add(stored, offer);
  }
  return true;
}

bool Inventory::erase(const std::string& name) {
  const auto found = nodes_.find(name);
  if (found == nodes_.end()) return dormant_.erase(name) > 0;
  for (const auto& offer : found->second.offers) {
    auto& groups = groups_[offer.profile];
    for (auto& group : groups) group.remove(found->second, offer);
    groups.remove_if([](const ShapeGroup& group) { return group.nodes().empty(); });
  }
  nodes_.erase(found);
  return true;
}

const std::list<ShapeGroup>& Inventory::groups(const Profile& profile) const {
  const auto* groups = lookup(groups_, &profile);
  return groups != nullptr ? *groups : no_groups_;
}

std::set<std::string> Inventory::models(const Profile& profile) const {
  std::set<std::string> models;
  for (const auto& group : groups(profile)) {
    for (const auto& card : group.shape()->cards) {
      if (!card.model.empty()) models.insert(card.model);
    }
  }
  return models;
}

std::set<std::string> Inventory::products(const Profile* profile) const {
  std::set<std::string> products;
  for (const auto& [dialect, groups] : groups_) {
    if (profile != nullptr && dialect != profile) continue;
    for (const auto& group : groups) {
      for (const auto& card : group.shape()->cards) products.insert(card.product());
    }
  }
  for (const auto& [name, node] : dormant_) {
    if (profile == nullptr || profile->uses_cards_of(*node.dormant.family)) products.insert(node.dormant.model);
  }
  products.erase("");
  return products;
}

std::int64_t Inventory::most_devices(const Profile& profile) const {
  std::int64_t most = 0;
  for (const auto& group : groups(profile)) {
    std::int64_t devices = 0;
    for (const auto& card : group.shape()->cards) devices += card.replicas;
    most = std::max(most, devices);
  }
  return most;
}

std::int64_t Inventory::largest_mib(const Profile& profile) const {
  std::int64_t largest = 0;
  for (const auto& group : groups(profile)) largest = std::max(largest, group.shape()->cards.front().memory_mib);
  return largest;
}

}  // namespace gpugate::devices
