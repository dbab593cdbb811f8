#include "webhook/cache/membership.hpp"

#include "base/text.hpp"

namespace gpugate::cache {

std::span<const std::string> Membership::budgets_of(std::string_view name_space) const {
  const auto* names = lookup(by_namespace_, name_space);
  return names != nullptr ? *names : std::span<const std::string>();
}

std::span<const std::string> Membership::namespaces_of(std::string_view budget) const {
  const auto* names = lookup(by_budget_, budget);
  return names != nullptr ? *names : std::span<const std::string>();
}

std::uint64_t Membership::grew_at(std::string_view budget) const {
  const auto* version = lookup(grew_at_, budget);
  return version != nullptr ? *version : 0;
}

void Membership::namespace_changed(const std::string& name) {
  const auto* changed = namespaces_->find(name);
  std::vector<std::string> partners;
  for (const auto& budget : budgets_->in()) {
    if (changed == nullptr || !selects(budget.namespace_selector, changed->labels)) continue;
    partners.push_back(budget.name);
    if (!includes(budgets_of(name), budget.name))
      grew_at_[budget.name] = std::max(grew_at(budget.name), changed->version);
  }
  relink(name, std::move(partners), by_namespace_, by_budget_);
}

void Membership::budget_changed(const std::string& name) {
  const auto* changed = budgets_->find(name);
  std::vector<std::string> partners;
  for (const auto& each : namespaces_->in()) {
    if (changed != nullptr && selects(changed->namespace_selector, each.labels)) partners.push_back(each.name);
  }
  if (changed == nullptr) {
    grew_at_.erase(name);
  } else if (!std::ranges::includes(namespaces_of(name), partners)) {
    auto& version = grew_at_[name] =
        std::max(grew_at(name), static_cast<std::uint64_t>(parse_digits(changed->version).value_or(0)));
    for (const auto& partner : partners) version = std::max(version, namespaces_->find(partner)->version);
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
