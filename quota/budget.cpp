#include "quota/budget.hpp"

namespace gpugate::quota {

Amount shown_in(const StringMap& figures, const Limit& limit) {
  return with_amount(limit, figures.value(limit.key)).value_or(Limit()).hard;
}

Budget read_budget(const Field& object, std::span<const Limit> known) {
  Budget budget{read_quota(object, known), api::read_budget_fields(object)};
  budget.noun = budget_noun;
  return budget;
}

AppliedBudget read_applied_budget(const Field& object, std::span<const Limit> known) {
  AppliedBudget copy{read_quota(object, known), api::read_applied_budget_fields(object)};
  copy.noun = budget_noun;
  for (auto& limit : copy.limits) limit.used_elsewhere = shown_in(copy.used, limit) - shown_in(copy.used_here, limit);
  return copy;
}

}  // namespace gpugate::quota
