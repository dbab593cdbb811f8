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
  const auto* named = std::ranges::find(config::mode_names, namespace_named(name_space).labels.value(mode_label));
  return named != config::mode_names.end() ? static_cast<config::Mode>(named - config::mode_names.begin())
                                           : config->mode;
}

const std::string* ClusterState::unknown_mode(std::string_view name_space) const {
  const auto* label = namespace_named(name_space).labels.find(mode_label);
  return label != nullptr && !includes(config::mode_names, *label) ? label : nullptr;
}

bool ClusterState::denies_never_fits() const {
  if (config->never_fits != config::NeverFits::automatic) return config->never_fits == config::NeverFits::deny;
  const bool has_status = !autoscaler_status.in(autoscaler_status.kind().only_namespace).empty();
  return !config->pools.empty() || !(has_status || nodes.shows_autoscaler());
}

bool ClusterState::opts_out_of_routing(const api::Pod& pod) const {
  constexpr std::string_view label = "hami.io/webhook";
  return pod.labels.value(label) == "ignore" || namespace_named(pod.name_space).labels.value(label) == "ignore";
}

devices::RequestContext ClusterState::context_of(const api::Pod& pod) const {
  const bool undecided = pod.scheduler.empty() || pod.scheduler == "default-scheduler";
  return {&config->catalog, &nodes.inventory(),
          undecided && !opts_out_of_routing(pod) ? devices::Routing::any : devices::Routing::none};
}

}  // namespace gpugate::cache
