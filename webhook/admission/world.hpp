#pragma once

#include "devices/occupancy.hpp"
#include "quota/queue.hpp"
#include "webhook/admission/settings.hpp"

namespace gpugate::admission {

/// One namespace.
struct Tenant {
  StringMap labels;
  StringMap annotations;
  std::vector<quota::Quota> quotas;  // by name
  quota::Book book;

  [[nodiscard]] bool has_gpu_limit() const {
    return std::ranges::any_of(quotas, [](const quota::Quota& quota) { return !quota.limits.empty(); });
  }
};

/// All that the pipeline knows of the cluster.
struct World {
  const Settings* settings;
  devices::Inventory inventory{};
  devices::Occupancy occupancy{};
  quota::Queues queues{};
  ByName<Tenant> tenants{};
  Tenant unknown_tenant{};

  [[nodiscard]] const Tenant& tenant(std::string_view name_space) const {
    const auto* found = lookup(tenants, name_space);
    return found != nullptr ? *found : unknown_tenant;
  }

  [[nodiscard]] Mode mode(std::string_view name_space) const {
    const auto label = tenant(name_space).labels.value("gpugate.io/mode");
    if (label == "warn") return Mode::warn;
    return label == "enforce" ? Mode::enforce : settings->mode;
  }

  [[nodiscard]] bool opts_out_of_routing(const devices::Pod& pod) const {
    constexpr std::string_view label = "hami.io/webhook";
    return pod.labels.value(label) == "ignore" || tenant(pod.name_space).labels.value(label) == "ignore";
  }

  [[nodiscard]] devices::Setting setting_of(const devices::Pod& pod) const {
    const bool undecided = pod.scheduler.empty() || pod.scheduler == "default-scheduler";
    return {&settings->catalog, &inventory, undecided && !opts_out_of_routing(pod)};
  }
};

}  // namespace gpugate::admission
