#pragma once

#include "devices/demand.hpp"

namespace gpugate::devices {

/// Warnings of things that look like a GPU request, but that no scheduler will read as one.
std::vector<std::string> near_misses(const Pod& pod, const Reading& reading, const Setting& setting);

/// A device count annotation with no share beside it, which its scheduler refuses.
std::optional<std::string> stray_share_count(const Pod& pod, const Reading& reading, const Catalog& catalog);

}  // namespace gpugate::devices
