#include "webhook/cache/cluster_state.hpp"

namespace gpugate::cache {

const api::Namespace& ClusterState::namespace_named(std::string_view name) const {
  const auto* found = namespaces.find(name);
  return found != nullptr ? *found : unknown_namespace_;
}

NamespaceState ClusterState::in_namespace(std::string_view name) const {
  const auto& object = namespace_named(name);
  return {object.labels, object.annotations, quotas.in(name), pods.in(name)};
}

std::span<const api::Queue> ClusterState::queues(devices::QueueKind kind) const {
  if (kind == devices::QueueKind::none) return {};
  return (kind == devices::QueueKind::volcano ? volcano_queues : kai_queues).in();
}

config::Mode ClusterState::mode(std::string_view name_space) const {
  const auto label = namespace_named(name_space).labels.value("gpugate.io/mode");
  if (label == "warn") return config::Mode::warn;
  return label == "enforce" ? config::Mode::enforce : config->mode;
}

bool ClusterState::opts_out_of_routing(const api::Pod& pod) const {
  constexpr std::string_view label = "hami.io/webhook";
  return pod.labels.value(label) == "ignore" || namespace_named(pod.name_space).labels.value(label) == "ignore";
}

devices::RequestContext ClusterState::context_of(const api::Pod& pod) const {
  const bool undecided = pod.scheduler.empty() || pod.scheduler == "default-scheduler";
  return {&config->catalog, &nodes.inventory(), undecided && !opts_out_of_routing(pod)};
}

}  // namespace gpugate::cache
