#include "webhook/admission/routing.hpp"

#include "webhook/admission/policy.hpp"

namespace gpugate::admission {
namespace {

using devices::GpuNode;
using devices::Origin;

/// The scheduler's own test of what is not a GPU. A node that states no CPU or memory is given the benefit of the
/// doubt.
bool offers_the_rest(const GpuNode& node, const api::Pod& pod, const devices::Catalog& catalog) {
  const auto thousandths = [](std::string_view text) {
    return api::parse_quantity(text).value_or(api::Quantity()).thousandths;
  };
  std::map<std::string_view, api::Peak<Amount>> wanted;
  for (std::size_t i = 0; i < pod.containers.size(); ++i) {
    const auto& container = pod.containers[i];
    for (const auto& [resource, amount] : container.requests)
      wanted[resource].add(container.role, i, thousandths(amount));
    for (const auto& [resource, amount] : container.limits) {
      if (!container.requests.contains(resource)) wanted[resource].add(container.role, i, thousandths(amount));
    }
  }
  return node.presence == GpuNode::Presence::pool || std::ranges::all_of(wanted, [&](const auto& entry) {
           const auto& [resource, peak] = entry;
           const bool is_stated = node.allocatable.contains(resource) || resource.find('/') != std::string_view::npos;
           return catalog.reads(resource) || !is_stated ||
                  peak.total() <= thousandths(node.allocatable.value(resource));
         });
}

enum class Reach : std::uint8_t { none, cards, node };

/// How far the best node of the wanted origins gets: to cards that hold the request, or to taking the whole pod.
template <class IsWanted>
Reach reach(const api::Pod& pod, const devices::PodRequest& request, const ClusterState& state, IsWanted is_wanted) {
  auto best = Reach::none;
  const bool names_cards = !request.selector.named_ids().empty();
  for (const auto& group : state.nodes.inventory().groups(*request.profile)) {
    const auto* first = is_wanted(group.shape()->origin) ? group.first_match(request.nodes) : nullptr;
    if (first == nullptr || (!names_cards && !fits(request, *first))) continue;
    for (auto entry = group.nodes().find(first->name); entry != group.nodes().end(); ++entry) {
      const auto& node = *entry->second;
      if (!request.nodes.accepts(node.name, node.labels) || (names_cards && !fits(request, node))) continue;
      best = Reach::cards;
      if (pod.tolerates(node.taints) && offers_the_rest(node, pod, state.config->catalog)) return Reach::node;
    }
  }
  return best;
}

}  // namespace

std::optional<RoutingObstacle> obstacle_to_routing(const api::Pod& pod, const devices::ParsedRequests& routed,
                                                   const ClusterState& state) {
  if (routed.error) return RoutingObstacle{*routed.error};
  for (const auto& request : routed.requests) {
    const auto best = reach(pod, request, state, [](Origin origin) { return origin == Origin::listed; });
    if (best == Reach::none) return RoutingObstacle{"none of its nodes has such cards, or enough of them", true};
    if (best == Reach::cards)
      return RoutingObstacle{"its nodes are tainted or cordoned, or lack something else that the pod requests"};
    auto violation =
        state.config->lifted_for(pod).policy ? std::nullopt : dialect_violation(pod, request, *state.config);
    if (violation) return RoutingObstacle{std::move(*violation)};
  }
  return std::nullopt;
}

bool is_better_left_alone(const api::Pod& pod, const devices::ParsedRequests& unrouted, const RoutingObstacle& obstacle,
                          const ClusterState& state) {
  if (unrouted.error) return false;
  if (obstacle.is_size && (!state.denies_never_fits() || state.config->lifted_for(pod).never_fits)) return true;
  return std::ranges::all_of(unrouted.requests, [&](const devices::PodRequest& request) {
    const auto sharing = request.profile->left_alone ? Origin::borrowed : Origin::listed;
    return reach(pod, request, state, [&](Origin origin) { return origin != sharing; }) == Reach::node;
  });
}

}  // namespace gpugate::admission
