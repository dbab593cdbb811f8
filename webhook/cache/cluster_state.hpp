#pragma once

#include "api/autoscaler_status.hpp"
#include "api/limit_range.hpp"
#include "api/queue.hpp"
#include "webhook/cache/membership.hpp"
#include "webhook/cache/pod_store.hpp"

namespace gpugate::cache {

inline constexpr std::string_view mode_label = "gpugate.io/mode";

/// All that gpugate knows of the cluster: one store for each kind.
class ClusterState {
  Store::List stores_;  // first, since the stores add themselves to it

 public:
  explicit ClusterState(const config::Config& configuration, quota::Duration linger = {}, Log log = {})
      : config(&configuration), nodes(stores_, configuration, linger, std::move(log)) {}

  const config::Config* config;
  /// For a command whose user may not read the budgets themselves: their copies then stand in for them.
  bool trusts_applied_budgets = false;

  // To watch a new kind, give it a file in api/ and a line here, and let the chart's rbac.yaml list and watch it.
  // They are filled in this order. Pods are last, since they are priced from the rest.
  NodeStore nodes;
  ObjectStore<api::Namespace> namespaces{stores_, api::namespace_kind(), api::read_namespace,
                                         [this](const std::string& name) { members.namespace_changed(name); }};
  ObjectStore<quota::Quota> quotas{stores_, api::resource_quota_kind(), [this](const Field& object) {
                                     return quota::read_quota(object, config->known_limits);
                                   }};
  ObjectStore<quota::Budget> budgets{
      stores_, api::budget_kind(),
      [this](const Field& object) { return quota::read_budget(object, config->known_limits); },
      [this](const std::string& name) { members.budget_changed(name); }};
  ObjectStore<quota::AppliedBudget> applied_budgets{stores_, api::applied_budget_kind(), [this](const Field& object) {
                                                      return quota::read_applied_budget(object, config->known_limits);
                                                    }};
  ObjectStore<api::LimitRange> limit_ranges{stores_, api::limit_range_kind(), api::read_limit_range};
  ObjectStore<api::AutoscalerStatus> autoscaler_status{stores_, api::autoscaler_status_kind(),
                                                       api::read_autoscaler_status};
  ObjectStore<api::Queue> volcano_queues{stores_, api::volcano_queue_kind(), api::read_volcano_queue};
  ObjectStore<api::Queue> kai_queues{stores_, api::kai_queue_kind(), api::read_kai_queue};
  PodStore pods{stores_, *config, nodes};

  Membership members{namespaces, budgets};

  [[nodiscard]] const Store::List& stores() { return stores_; }

  /// An empty one, if it is not known.
  [[nodiscard]] const api::Namespace& namespace_named(std::string_view name) const;
  /// Whether a budget may apply that only the namespace's labels would show.
  [[nodiscard]] bool must_look_up(std::string_view name_space) const;
  /// All that limits a namespace's pods: its own quotas first, and then each budget by name.
  [[nodiscard]] std::vector<quota::Account> accounts_of(std::string_view name_space) const;
  [[nodiscard]] quota::Account account_of(const quota::Budget& budget) const;
  /// By a ledger's key. It has no limits if its budget is not known.
  [[nodiscard]] quota::Account account_for_ledger(std::string_view key) const;
  [[nodiscard]] const quota::Budget* budget_for_ledger(std::string_view key) const;
  [[nodiscard]] std::span<const api::Queue> queues(devices::QueueKind kind) const;
  [[nodiscard]] config::Mode mode(std::string_view name_space) const;
  /// The namespace's mode label, if it names no mode. Null if it does, or if there is none.
  [[nodiscard]] const std::string* unknown_mode(std::string_view name_space) const;
  /// False where nodes that gpugate knows nothing of may yet come, or where the configuration says so.
  [[nodiscard]] bool denies_never_fits() const;
  [[nodiscard]] bool opts_out_of_routing(const api::Pod& pod) const;
  [[nodiscard]] devices::RequestContext context_of(const api::Pod& pod) const;

 private:
  api::Namespace unknown_namespace_;
};

}  // namespace gpugate::cache
