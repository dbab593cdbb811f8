#pragma once

#include "webhook/admission/decision.hpp"

namespace gpugate::admission {

/// A key of a ResourceQuota or a budget that will not do what its author meant.
struct QuotaMistake {
  std::string key;
  bool refused = false;
  std::string problem;
  std::string fix;
  std::string_view reason = "UnknownKey";  // for a condition
};

std::vector<QuotaMistake> lint_quota(const quota::Quota& quota, const ClusterState& state);

void validate_quota(const Request& request, const ClusterState& state, Decision& decision);

}  // namespace gpugate::admission
