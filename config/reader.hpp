#pragma once

#include "base/yaml/document.hpp"
#include "config/config.hpp"

namespace gpugate::config {

struct ConfigFiles {
  std::string config;
  std::string hami_device_config;
};

/// Either document may be empty. Both throw std::runtime_error, as "file:line: cause".
Config read_config(const Document& document, const Document& hami_device_config);
Config load_config(const ConfigFiles& files);

}  // namespace gpugate::config
