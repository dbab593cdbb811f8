#pragma once

#include "api/autoscaler_status.hpp"
#include "api/limit_range.hpp"
#include "api/namespace.hpp"
#include "api/queue.hpp"
#include "webhook/cache/object_store.hpp"
#include "webhook/cache/pod_store.hpp"

namespace gpugate::cache {

inline constexpr std::string_view mode_label = "gpugate.io/mode";

/// One namespace, across the stores. One that the cache does not know is empty.
struct NamespaceState {
  const StringMap& labels;
  const StringMap& annotations;
  std::span<const quota::Quota> quotas;  // by name
  const quota::UsageIndex& pods;
};

/// All that gpugate knows of the cluster: one store for each kind.
class ClusterState {
  Store::List stores_;  // first, since the stores add themselves to it

 public:
  explicit ClusterState(const config::Config& configuration, quota::Duration linger = {}, Log log = {})
      : config(&configuration), nodes(stores_, configuration, linger, std::move(log)) {}

  const config::Config* config;

  // To watch a new kind, give it a file in api/ and a line here, and let the chart's rbac.yaml list and watch it.
  // They are filled in this order. Pods are last, since they are priced from the rest.
  NodeStore nodes;
  ObjectStore<api::Namespace> namespaces{stores_, api::namespace_kind(), api::read_namespace};
  ObjectStore<quota::Quota> quotas{stores_, api::resource_quota_kind(), [this](const Field& object) {
                                     return quota::read_quota(object, config->known_limits);
                                   }};
  ObjectStore<api::LimitRange> limit_ranges{stores_, api::limit_range_kind(), api::read_limit_range};
  ObjectStore<api::AutoscalerStatus> autoscaler_status{stores_, api::autoscaler_status_kind(),
                                                       api::read_autoscaler_status};
  ObjectStore<api::Queue> volcano_queues{stores_, api::volcano_queue_kind(), api::read_volcano_queue};
  ObjectStore<api::Queue> kai_queues{stores_, api::kai_queue_kind(), api::read_kai_queue};
  PodStore pods{stores_, *config, nodes};

  [[nodiscard]] const Store::List& stores() { return stores_; }

  [[nodiscard]] NamespaceState in_namespace(std::string_view name) const;
  [[nodiscard]] std::span<const api::Queue> queues(devices::QueueKind kind) const;
  [[nodiscard]] config::Mode mode(std::string_view name_space) const;
  /// The namespace's mode label, if it names no mode. Null if it does, or if there is none.
  [[nodiscard]] const std::string* unknown_mode(std::string_view name_space) const;
  /// False where nodes that gpugate knows nothing of may yet come, or where the configuration says so.
  [[nodiscard]] bool denies_never_fits() const;
  [[nodiscard]] bool opts_out_of_routing(const api::Pod& pod) const;
  [[nodiscard]] devices::RequestContext context_of(const api::Pod& pod) const;

 private:
  [[nodiscard]] const api::Namespace& namespace_named(std::string_view name) const;

  api::Namespace unknown_namespace_;
};

}  // namespace gpugate::cache
