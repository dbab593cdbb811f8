#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/string_map.hpp"
#include "kube/proxy.hpp"

namespace gpugate::kube {

struct ExecPlugin {
  std::vector<std::string> command;
  StringMap env;
  bool interactive = false;  // it gets standard input, and as long as it needs
  std::string install_hint{};
};

/// Where the API server is, how to recognise it, and who we are to it.
struct Access {
  Endpoint server;
  std::optional<Endpoint> proxy;
  std::string server_name;  // that its certificate must have
  std::string ca_pem;       // empty: the system's roots
  bool insecure = false;    // its certificate is not verified

  std::string token;
  std::string token_file;
  std::string basic_auth;  // NAME:PASSWORD
  std::string cert_pem;
  std::string key_pem;
  std::optional<ExecPlugin> exec;
  StringMap impersonation;  // headers

  std::string name_space;  // of the context or the pod; may be empty
  bool in_cluster = false;
};

struct Impersonation {
  std::string user;
  std::string uid;
  std::vector<std::string> groups;
};

/// What the command line says, and allows.
struct AccessOptions {
  std::string kubeconfig;
  std::string context;
  Impersonation as;
  bool insecure = false;
  bool has_terminal = false;  // on standard input, and nothing else will read it
};

/// The named file, else $KUBECONFIG, else ~/.kube/config, else the pod's service account.
/// Throws std::runtime_error that says what is missing.
Access find_access(const AccessOptions& options, const StringMap& environment);

}  // namespace gpugate::kube
