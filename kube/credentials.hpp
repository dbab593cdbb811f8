#pragma once

#include <chrono>

#include "kube/kubeconfig.hpp"

namespace gpugate::kube {

struct Credentials {
  std::string authorization;  // the header
  std::string cert_pem;
  std::string key_pem;
  std::chrono::seconds life;  // unless a 401 comes first
};

/// Reads the token file or runs the plugin, so it may block. Throws std::runtime_error.
Credentials fetch_credentials(const Access& access);

}  // namespace gpugate::kube
