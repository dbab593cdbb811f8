#pragma once

#include "api/node.hpp"

namespace gpugate::devices {

/// Whether the node has one of the marks in devices/tables/autoscalers.yaml.
bool shows_autoscaler(const api::Node& node);

}  // namespace gpugate::devices
