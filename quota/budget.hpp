#pragma once

#include "api/budget.hpp"
#include "quota/quota.hpp"

namespace gpugate::quota {

inline constexpr std::string_view budget_noun = "budget";

/// A quota over the sum of the namespaces that it selects.
struct Budget : Quota, api::BudgetFields {};

/// What a tenant can read of a budget. Its limits say how much the other namespaces used when it was written.
struct AppliedBudget : Quota, api::AppliedBudgetFields {};

/// What a status shows for a limit; 0 if it shows nothing.
Amount shown_in(const StringMap& figures, const Limit& limit);

/// `known` is from `known_limits`. Both throw FieldError.
Budget read_budget(const Field& object, std::span<const Limit> known);
AppliedBudget read_applied_budget(const Field& object, std::span<const Limit> known);

}  // namespace gpugate::quota
