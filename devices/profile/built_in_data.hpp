#pragma once

#include "base/yaml/document.hpp"

namespace gpugate::devices {

/// The YAML files whose path in the source tree starts so. The build embeds all that are under devices/.
std::vector<Document> built_in_data(std::string_view path);

}  // namespace gpugate::devices
