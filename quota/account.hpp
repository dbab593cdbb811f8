#pragma once

#include <span>

#include "quota/usage_index.hpp"

namespace gpugate::quota {

/// The live pods that a limit counts: one index, or those of a budget's namespaces. It points into them.
class CountedPods {
 public:
  using Borrows = void;

  explicit CountedPods(const UsageIndex& pods) : single_(&pods) {}
  /// Pods then go by "namespace/name".
  CountedPods(std::span<const std::string> members, const ByName<UsageIndex>& by_namespace)
      : members_(members), by_namespace_(&by_namespace) {}

  /// Also finds a pod whose namespace has left the budget, so that its reservation ends like any other.
  [[nodiscard]] const LivePod* find(std::string_view name) const;
  [[nodiscard]] Amount used(const Quota& quota, const Limit& limit) const;
  /// Among the pods in the namespace of this one.
  [[nodiscard]] std::size_t siblings_of(const Consumer& pod) const;

 private:
  [[nodiscard]] const UsageIndex* index_for(std::string_view name) const;

  const UsageIndex* single_ = nullptr;
  std::span<const std::string> members_;
  const ByName<UsageIndex>* by_namespace_ = nullptr;
};

/// The limits that one ledger guards, and the pods that they count: a namespace's quotas, or one budget.
struct Account {
  using Borrows = void;

  std::span<const Quota> quotas;
  CountedPods pods;
  std::string_view budget_uid{};  // empty for a namespace's own
  std::uint64_t grew_at = 0;      // the version at which a budget last gained a namespace
};

/// What a pod goes by in a budget's account.
inline std::string qualified_name(std::string_view name_space, std::string_view name) {
  return std::string(name_space).append("/").append(name);
}

/// Whether any limit of any quota in the accounts passes the test, which takes both.
template <class Test>
bool any_limit(std::span<const Account> accounts, Test test) {
  return std::ranges::any_of(accounts, [&](const Account& account) {
    return std::ranges::any_of(account.quotas, [&](const Quota& quota) {
      return std::ranges::any_of(quota.limits, [&](const Limit& limit) { return test(quota, limit); });
    });
  });
}

inline bool limits_a_model(std::span<const Account> accounts) {
  return any_limit(accounts, [](const Quota& /*quota*/, const Limit& limit) { return !limit.models.empty(); });
}

}  // namespace gpugate::quota
