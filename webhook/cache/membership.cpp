#include "webhook/cache/membership.hpp"

namespace gpugate::cache {

std::span<const std::string> Membership::budgets_of(std::string_view name_space) const {
  const auto* names = lookup(by_namespace_, name_space);
  return names != nullptr ? *names : std::span<const std::string>();
}

std::span<const std::string> Membership::namespaces_of(std::string_view budget) const {
  const auto* names = lookup(by_budget_, budget);
  return names != nullptr ? *names : std::span<const std::string>();
}

void Membership::namespace_changed(const std::string& name) {
  const auto* changed = namespaces_->find(name);
  std::vector<std::string> partners;
  for (const auto& budget : budgets_->in()) {
    if (changed != nullptr && selects(budget.namespace_selector, changed->labels)) partners.push_back(budget.name);
  }
  relink(name, std::move(partners), by_namespace_, by_budget_);
}

void Membership::budget_changed(const std::string& name) {
  const auto* changed = budgets_->find(name);
  std::vector<std::string> partners;
  for (const auto& each : namespaces_->in()) {
    if (changed != nullptr && selects(changed->namespace_selector, each.labels)) partners.push_back(each.name);
  }
  relink(name, std::move(partners), by_budget_, by_namespace_);
}

void Membership::relink(const std::string& name, std::vector<std::string> partners, Lists& own, Lists& theirs) {
  for (const auto& former : own[name]) {
    std::erase(theirs[former], name);
    if (theirs[former].empty()) theirs.erase(former);
  }
  for (const auto& partner : partners) {
    auto& names = theirs[partner];
    names.insert(std::ranges::lower_bound(names, name), name);
  }
  if (partners.empty()) {
    own.erase(name);
  } else {
    own[name] = std::move(partners);
  }
}

}  // namespace gpugate::cache
