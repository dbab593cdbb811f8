#pragma once

#include "base/yaml/document.hpp"
#include "webhook/admission/config.hpp"

namespace gpugate::cli {

struct ConfigFiles {
  std::string config;
  std::string hami_device_config;
};

/// Either document may be empty. Both throw std::runtime_error, as "file:line: cause".
admission::Config read_config(const Document& document, const Document& hami_device_config);
admission::Config load_config(const ConfigFiles& files);

}  // namespace gpugate::cli
