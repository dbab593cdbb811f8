#include "webhook/cache/cluster_state.hpp"

namespace gpugate::cache {

const api::Namespace& ClusterState::namespace_named(std::string_view name) const {
  const auto* found = namespaces.find(name);
  return found != nullptr ? *found : unknown_namespace_;
}

bool ClusterState::must_look_up(std::string_view name_space) const {
  return !name_space.empty() && !budgets.in().empty() && namespaces.find(name_space) == nullptr &&
         !config->is_exempt(name_space);
}

std::vector<quota::Account> ClusterState::accounts_of(std::string_view name_space) const {
  const auto names = members.budgets_of(name_space);
  const quota::CountedPods own_pods(pods.in(name_space));
  std::vector<quota::Account> accounts;
  accounts.reserve(1 + names.size());
  accounts.push_back({quotas.in(name_space), own_pods});
  for (const auto& name : names) accounts.push_back(account_of(*budgets.find(name)));
  if (!trusts_applied_budgets) return accounts;
  for (const quota::Quota& copy : applied_budgets.in(name_space)) {
    if (budgets.find(copy.name) == nullptr) accounts.push_back({{&copy, 1}, own_pods});
  }
  return accounts;
}

quota::Account ClusterState::account_of(const quota::Budget& budget) const {
  const quota::Quota& limits = budget;
  return {{&limits, 1},
          {members.namespaces_of(budget.name), pods.by_namespace()},
          budget.uid,
          members.grew_at(budget.name)};
}

const quota::Budget* ClusterState::budget_for_ledger(std::string_view key) const {
  if (!key.starts_with(quota::budget_key_prefix)) return nullptr;
  const auto found = std::ranges::find(budgets.in(), key.substr(quota::budget_key_prefix.size()), &quota::Budget::uid);
  return found != budgets.in().end() ? &*found : nullptr;
}

quota::Account ClusterState::account_for_ledger(std::string_view key) const {
  if (!key.starts_with(quota::budget_key_prefix)) return {quotas.in(key), quota::CountedPods(pods.in(key))};
  const auto* budget = budget_for_ledger(key);
  return budget != nullptr ? account_of(*budget) : quota::Account{{}, {{}, pods.by_namespace()}};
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
