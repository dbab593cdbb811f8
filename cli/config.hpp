#pragma once

#include "base/yaml/document.hpp"
#include "webhook/admission/settings.hpp"

namespace gpugate::cli {

struct ConfigFiles {
  std::string config;
  std::string hami_device_config;
};

/// Either document may be empty. Both throw std::runtime_error, as "file:line: cause".
admission::Settings read_settings(const Document& config, const Document& hami_device_config);
admission::Settings load_settings(const ConfigFiles& files);

}  // namespace gpugate::cli
