#pragma once

#include "devices/request/pod_request.hpp"

namespace gpugate::admission {

/// Warnings of things that look like a GPU request, but that no scheduler will read as one.
std::vector<std::string> near_misses(const api::Pod& pod, const devices::ParsedRequests& parsed,
                                     const devices::RequestContext& context);

/// A device count annotation with no share beside it, which its scheduler refuses.
std::optional<std::string> stray_share_count(const api::Pod& pod, const devices::ParsedRequests& parsed,
                                             const devices::Catalog& catalog);

}  // namespace gpugate::admission
