#pragma once

#include "api/namespace.hpp"
#include "quota/budget.hpp"
#include "webhook/cache/object_store.hpp"

namespace gpugate::cache {

/// Which namespaces each budget selects, so that no review tries a selector. All lists are sorted.
class Membership {
 public:
  Membership(const ObjectStore<api::Namespace>& namespaces, const ObjectStore<quota::Budget>& budgets)
      : namespaces_(&namespaces), budgets_(&budgets) {}

  [[nodiscard]] std::span<const std::string> budgets_of(std::string_view name_space) const;
  [[nodiscard]] std::span<const std::string> namespaces_of(std::string_view budget) const;
  [[nodiscard]] std::uint64_t grew_at(std::string_view budget) const;

  void namespace_changed(const std::string& name);
  void budget_changed(const std::string& name);

 private:
  using Lists = ByName<std::vector<std::string>>;

  static void relink(const std::string& name, std::vector<std::string> partners, Lists& own, Lists& theirs);

  const ObjectStore<api::Namespace>* namespaces_;
  const ObjectStore<quota::Budget>* budgets_;
  Lists by_namespace_;
  Lists by_budget_;
  ByName<std::uint64_t> grew_at_;
};

}  // namespace gpugate::cache
