#pragma once

#include "webhook/admission/decision.hpp"

namespace gpugate::admission {

/// A key of a ResourceQuota that will not do what its author meant.
struct QuotaMistake {
  std::string key;
  bool refused = false;
  std::string problem;
  std::string fix;
};

std::vector<QuotaMistake> lint_quota(const StringMap& hard, const config::Config& config);

void validate_quota(const Request& request, const config::Config& config, Decision& decision);

}  // namespace gpugate::admission
