#pragma once

#include "devices/pod_request.hpp"

namespace gpugate::devices {

/// Warnings of things that look like a GPU request, but that no scheduler will read as one.
std::vector<std::string> near_misses(const Pod& pod, const ParsedRequests& parsed, const RequestContext& context);

/// A device count annotation with no share beside it, which its scheduler refuses.
std::optional<std::string> stray_share_count(const Pod& pod, const ParsedRequests& parsed, const Catalog& catalog);

}  // namespace gpugate::devices
