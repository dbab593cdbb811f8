#include "devices/pricing/awaited_models.hpp"

namespace gpugate::devices {
namespace {

/// An autoscaler may bring a larger node of such a model.
void add_too_few(const PodRequest& pod_request, const Inventory& inventory, std::set<std::string>& models) {
  for (const auto& group : inventory.groups(*pod_request.profile)) {
    if (group.first_match(pod_request.nodes) == nullptr) continue;
    for (const auto& card : group.shape()->cards) {
      if (pod_request.selector.accepts(card)) models.insert(card.product());
    }
  }
}

void add_dormant(const PodRequest& pod_request, const Inventory& inventory, std::set<std::string>& models) {
  for (const auto& [name, node] : inventory.dormant()) {
    if (pod_request.profile->uses_cards_of(*node.dormant.family) && pod_request.nodes.accepts(name, node.labels))
      models.insert(node.dormant.model);
  }
}

/// Each is a line in a ledger, and these are the user's own text.
void add_named(const PodRequest& pod_request, std::set<std::string>& models) {
  constexpr std::size_t most_named = 16;
  constexpr std::size_t longest_name = 63;
  auto named = pod_request.selector.wanted_models();
  for (const auto& key : pod_request.profile->keys.model_labels)
    std::ranges::move(pod_request.nodes.wanted(key), std::back_inserter(named));
  named.resize(std::min(named.size(), most_named));
  for (const auto& name : named) models.insert(name.substr(0, longest_name));
}

}  // namespace

std::set<std::string> awaited_models(const PodRequest& pod_request, const Inventory& inventory) {
  const auto& bound_to = pod_request.nodes.node_name;
  if (!bound_to.empty() && inventory.find(bound_to) == nullptr && !inventory.dormant().contains(bound_to))
    return inventory.products(pod_request.profile);
  std::set<std::string> models;
  add_too_few(pod_request, inventory, models);
  add_dormant(pod_request, inventory, models);
  if (bound_to.empty()) add_named(pod_request, models);
  return models;
}

}  // namespace gpugate::devices
