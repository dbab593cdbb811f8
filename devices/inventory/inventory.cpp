#include "devices/inventory/inventory.hpp"

#include "devices/profile/profile.hpp"

namespace gpugate::devices {
namespace {

/// Card ids share the census with labels, under a key that no label can have.
constexpr std::string_view card_key = " card";

std::size_t index_key(std::string_view key, std::string_view value) {
  constexpr std::size_t mixer = 1099511628211U;
  return (StringHash{}(key)*mixer) ^ StringHash {}(value);
}

}  // namespace

bool ShapeGroup::may_have(std::string_view key, std::string_view value) const {
  return nodes_with_.contains(index_key(key, value));
}

bool ShapeGroup::may_have_card(std::string_view id) const { return may_have(card_key, id); }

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

const GpuNode* ShapeGroup::first_match(const api::NodeConstraints& constraints) const {
  if (!constraints.node_name.empty()) {
    const auto* named = lookup(nodes_, constraints.node_name);
    return named != nullptr && constraints.accepts((*named)->name, (*named)->labels) ? *named : nullptr;
  }
  if (!may_match(constraints)) return nullptr;
  for (const auto& [name, node] : nodes_) {
    if (constraints.accepts(node->name, node->labels)) return node;
  }
  return nullptr;
}

void ShapeGroup::count(const GpuNode& node, const NodeCards& stock, int change) {
  const auto tally = [&](std::string_view key, std::string_view value) {
    const auto hash = index_key(key, value);
    nodes_with_[hash] += change;
    if (nodes_with_[hash] == 0) nodes_with_.erase(hash);
  };
  for (const auto& [key, value] : node.labels) tally(key, value);
  const auto& selectors = stock.profile->keys.selectors;
  if (selectors.use_uuid.empty() && selectors.no_use_uuid.empty()) return;
  const auto identities = stock.identities();
  for (const auto& card : *identities) tally(card_key, card.id);
}

void ShapeGroup::add(const GpuNode& node, const NodeCards& stock) {
  nodes_.emplace(node.name, &node);
  count(node, stock, 1);
}

void ShapeGroup::remove(const GpuNode& node, const NodeCards& stock) {
  if (nodes_.erase(node.name) > 0) count(node, stock, -1);
}

bool Inventory::put(GpuNode node) {
  if (node.offers.empty()) return erase(node.name);
  if (const auto* old = find(node.name); old != nullptr && *old == node) return false;
  erase(node.name);
  auto& stored = nodes_[node.name];
  stored = std::move(node);
  for (auto& stock : stored.offers) {
    auto& groups = groups_[stock.profile];
    auto group = std::ranges::find_if(groups, [&](const ShapeGroup& g) { return *g.shape() == *stock.shape; });
    if (group == groups.end()) group = groups.emplace(group, stock.shape);
    stock.shape = group->shape();
    group->add(stored, stock);
  }
  return true;
}

bool Inventory::erase(const std::string& name) {
  const auto found = nodes_.find(name);
  if (found == nodes_.end()) return false;
  for (const auto& stock : found->second.offers) {
    auto& groups = groups_[stock.profile];
    for (auto& group : groups) group.remove(found->second, stock);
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

std::int64_t Inventory::largest_mib(const Profile& profile) const {
  std::int64_t largest = 0;
  for (const auto& group : groups(profile)) largest = std::max(largest, group.shape()->cards.front().memory_mib);
  return largest;
}

}  // namespace gpugate::devices
