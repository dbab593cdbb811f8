#pragma once

#include "devices/request/pod_request.hpp"

namespace gpugate::devices {

/// For a limit that is not written in its resource's unit: what to write for each thing that it may have meant, each
/// after a semicolon. Empty if there is no telling.
std::string unit_advice(const PodRequest& pod_request, Value value, std::string_view text);

}  // namespace gpugate::devices
