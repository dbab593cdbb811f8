#pragma once

#include "webhook/admission/decision.hpp"

// A bare count runs with no sharing scheduler, so sending it to one must never be what stops it.
namespace gpugate::admission {

struct RoutingObstacle {
  std::string text;
  bool is_size = false;  // no node's cards could hold the pod
};

/// Why the scheduler would not run a pod that is read as its own. Empty if it would.
std::optional<RoutingObstacle> obstacle_to_routing(const api::Pod& pod, const devices::ParsedRequests& routed,
                                                   const ClusterState& state);

/// Whether some node would take the pod, were it empty: its cards, its taints and its other resources.
bool has_a_node(const api::Pod& pod, const devices::PodRequest& request, const ClusterState& state);

/// Whether a node of the vendor's own plugin could run the pod, or one that is not known yet might.
bool is_better_left_alone(const api::Pod& pod, const devices::ParsedRequests& unrouted, const RoutingObstacle& obstacle,
                          const ClusterState& state);

}  // namespace gpugate::admission
