#pragma once

#include "api/resource_quota.hpp"

// gpugate's own kinds. In both, `hard`, the scopes and `status.used` are written as in a ResourceQuota.
namespace gpugate::api {

/// What a GPUBudget has beyond a quota's fields.
struct BudgetFields {
  std::string uid;  // the name, in a file that gives none
  std::int64_t generation = 0;
  std::vector<Requirement> namespace_selector;  // never empty
  std::string spec;                             // as JSON, for its copies
  std::string status;                           // as JSON
};

/// The same for an AppliedGPUBudget, the copy in one namespace.
struct AppliedBudgetFields {
  std::string budget_uid;
  std::string spec;
  std::string status;
  StringMap used_here;
};

const Kind& budget_kind();
BudgetFields read_budget_fields(const Field& object);

/// Less than the kind's own, for a filter that other kinds share: enough for the quota's fields and the selector.
FieldFilter budget_spec_filter();
std::vector<Requirement> read_namespace_selector(const Field& object);

const Kind& applied_budget_kind();
AppliedBudgetFields read_applied_budget_fields(const Field& object);

}  // namespace gpugate::api
