#pragma once

#include "devices/occupancy.hpp"
#include "quota/queue.hpp"
#include "webhook/admission/config.hpp"

namespace gpugate::admission {

/// One namespace.
struct NamespaceState {
  StringMap labels;
  StringMap annotations;
  std::vector<quota::Quota> quotas;  // by name
  quota::UsageIndex pods;

  [[nodiscard]] bool has_gpu_limit() const {
    return std::ranges::any_of(quotas, [](const quota::Quota& quota) { return !quota.limits.empty(); });
  }
};

/// All that the pipeline knows of the cluster.
struct ClusterState {
  const Config* config;
  devices::Inventory inventory{};
  devices::Occupancy occupancy{};
  quota::Queues queues{};
  ByName<NamespaceState> tenants{};
  NamespaceState unknown_tenant{};

  [[nodiscard]] const NamespaceState& tenant(std::string_view name_space) const {
    const auto* found = lookup(tenants, name_space);
    return found != nullptr ? *found : unknown_tenant;
  }

  [[nodiscard]] Mode mode(std::string_view name_space) const {
    const auto label = tenant(name_space).labels.value("gpugate.io/mode");
    if (label == "warn") return Mode::warn;
    return label == "enforce" ? Mode::enforce : config->mode;
  }

  [[nodiscard]] bool opts_out_of_routing(const devices::Pod& pod) const {
    constexpr std::string_view label = "hami.io/webhook";
    return pod.labels.value(label) == "ignore" || tenant(pod.name_space).labels.value(label) == "ignore";
  }

  [[nodiscard]] devices::RequestContext context_of(const devices::Pod& pod) const {
    const bool undecided = pod.scheduler.empty() || pod.scheduler == "default-scheduler";
    return {&config->catalog, &inventory, undecided && !opts_out_of_routing(pod)};
  }
};

}  // namespace gpugate::admission
