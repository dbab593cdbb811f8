#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/string_map.hpp"

namespace gpugate::kube {

struct ExecPlugin {
  std::vector<std::string> command;
  StringMap env;
};

/// Where the API server is, how to recognise it, and who we are to it.
struct Access {
  std::string host;
  std::string port = "443";
  std::string path_prefix;
  std::string server_name;  // that its certificate must have
  std::string ca_pem;       // empty: the system's roots

  std::string token;
  std::string token_file;
  std::string cert_pem;
  std::string key_pem;
  std::optional<ExecPlugin> exec;

  std::string name_space;  // of the context or the pod; may be empty
  bool in_cluster = false;

  /// HOST:PORT, as a URL has it.
  [[nodiscard]] std::string authority() const;
};

struct AccessOptions {
  std::string kubeconfig;
  std::string context;
};

/// The named file, else $KUBECONFIG, else ~/.kube/config, else the pod's service account.
/// Throws std::runtime_error that says what is missing.
Access find_access(const AccessOptions& options, const StringMap& environment);

}  // namespace gpugate::kube
