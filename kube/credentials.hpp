#pragma once

#include "kube/kubeconfig.hpp"

namespace gpugate::kube {

struct Credentials {
  std::string token;
  std::string cert_pem;
  std::string key_pem;
};

/// Reads the token file or runs the plugin, so it may block. Throws std::runtime_error.
Credentials fetch_credentials(const Access& access);

}  // namespace gpugate::kube
