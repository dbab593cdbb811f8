#pragma once

#include "api/kind.hpp"
#include "api/selectors.hpp"

namespace gpugate::api {

struct ResourceQuota {
  std::string name;
  std::string version;
  std::vector<Requirement> scopes;  // all must match
  StringMap hard;                   // spec.hard, native keys included
  StringMap used;                   // status.used
  StringMap enforced;               // status.hard, which is what Kubernetes goes by
};

const Kind& resource_quota_kind();
ResourceQuota read_resource_quota(const Field& object);

}  // namespace gpugate::api
