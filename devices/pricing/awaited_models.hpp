#pragma once

#include "devices/request/pod_request.hpp"

namespace gpugate::devices {

/// The models that a request could come to, though no known node could run it now.
std::set<std::string> awaited_models(const PodRequest& pod_request, const Inventory& inventory);

}  // namespace gpugate::devices
