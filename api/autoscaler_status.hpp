#pragma once

#include "api/kind.hpp"
#include "base/json/field.hpp"

namespace gpugate::api {

/// The ConfigMap that Cluster Autoscaler keeps. That it exists is the one lasting sign of that autoscaler.
struct AutoscalerStatus {
  std::string name;
};

const Kind& autoscaler_status_kind();
AutoscalerStatus read_autoscaler_status(const Field& object);

}  // namespace gpugate::api
