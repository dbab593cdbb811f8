#include "webhook/admission/routing.hpp"

#include "webhook/admission/policy.hpp"

namespace gpugate::admission {
namespace {

using devices::GpuNode;
using devices::Origin;

Amount thousandths_in(std::string_view text) { return api::parse_quantity(text).value_or(api::Quantity()).thousandths; }

/// The scheduler's own tests of what is not a GPU, for one pod and many nodes.
class NodeFilter {
 public:
  NodeFilter(const api::Pod& pod, const devices::Catalog& catalog) : pod_(&pod) {
    for (std::size_t i = 0; i < pod.containers.size(); ++i) {
      const auto& container = pod.containers[i];
      std::map<std::string_view, std::string_view> amounts(container.requests.begin(), container.requests.end());
      amounts.insert(container.limits.begin(), container.limits.end());
      for (const auto& [resource, text] : amounts) {
        if (const auto amount = thousandths_in(text); !amount.zero() && !catalog.reads(resource))
          wanted_[resource].add(container.role, i, amount);
      }
    }
  }

  bool accepts(const GpuNode& node) {
    const auto [tolerated, is_new] = tolerated_.try_emplace(node.taints);
    if (is_new) tolerated->second = pod_->tolerates(node.taints);
    return tolerated->second && (node.presence == GpuNode::Presence::pool || offers_the_rest(node));
  }

 private:
  /// A node that states no CPU or memory is given the benefit of the doubt.
  [[nodiscard]] bool offers_the_rest(const GpuNode& node) const {
    return std::ranges::all_of(wanted_, [&](const auto& entry) {
      const auto& [resource, peak] = entry;
      const bool is_stated = node.allocatable.contains(resource) || resource.find('/') != std::string_view::npos;
      return !is_stated || peak.total() <= thousandths_in(node.allocatable.value(resource));
    });
  }

  const api::Pod* pod_;
  std::map<std::string_view, api::Peak<Amount>> wanted_;
  std::map<std::vector<api::Taint>, bool> tolerated_;  // tolerations can be many, and nodes mostly share their taints
};

enum class Reach : std::uint8_t { none, cards, node };

/// How far the best node of the wanted origins gets: to cards that hold the request, or to taking the whole pod.
template <class IsWanted>
Reach reach(const api::Pod& pod, const devices::PodRequest& request, const ClusterState& state, IsWanted is_wanted) {
  auto best = Reach::none;
  const auto named_ids = request.selector.named_ids();
  NodeFilter filter(pod, state.config->catalog);
  for (const auto& group : state.nodes.inventory().groups(*request.profile)) {
    const auto* first = is_wanted(group.shape()->origin) ? group.first_match(request.nodes) : nullptr;
    if (first == nullptr) continue;
    const auto named = group.nodes_with_cards(named_ids);
    std::optional<bool> others_fit;  // they are all alike
    for (auto entry = group.nodes().find(first->name); entry != group.nodes().end(); ++entry) {
      const auto& node = *entry->second;
      const bool is_named = named.contains(node.name);
      if (!is_named && !others_fit) others_fit = fits(request, node);
      if (named.empty() && others_fit == false) break;
      if (!request.nodes.accepts(node.name, node.labels) || !(is_named ? fits(request, node) : others_fit == true))
        continue;
      best = Reach::cards;
      if (filter.accepts(node)) return Reach::node;
    }
  }
  return best;
}

}  // namespace

std::optional<RoutingObstacle> obstacle_to_routing(const api::Pod& pod, const devices::ParsedRequests& routed,
                                                   const ClusterState& state) {
  if (routed.error) return RoutingObstacle{*routed.error};
  if (pod.nodes.is_partial) return RoutingObstacle{"its node affinity is too long to follow"};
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

bool has_a_node(const api::Pod& pod, const devices::PodRequest& request, const ClusterState& state) {
  return reach(pod, request, state, [](Origin /*origin*/) { return true; }) == Reach::node;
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
