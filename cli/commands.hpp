#pragma once

#include <chrono>

#include "base/log.hpp"
#include "cli/terminal.hpp"
#include "config/reader.hpp"
#include "kube/kubeconfig.hpp"

// Each subcommand returns its exit code. If it cannot do its work, it throws std::runtime_error, which is exit code 2.
namespace gpugate::cli {

struct CommonOptions {
  config::ConfigFiles files;
  kube::AccessOptions access;
  std::chrono::milliseconds request_timeout = std::chrono::seconds(30);  // of the client commands; 0 for none
  std::vector<std::string> cluster;                                      // the files of the embedded cluster
  std::string name_space;
  Output output = Output::text;
};

struct ServeOptions {
  std::string listen = ":8443";
  std::string health_listen = ":8080";
  std::string cert_file, key_file, client_ca_file;
  std::vector<std::string> client_names;
  std::string service_name = "gpugate";
  std::string cert_secret = "gpugate-tls";
  std::string webhook_name = "gpugate";
  std::chrono::milliseconds ca_lifetime = std::chrono::days(3650);
  std::chrono::milliseconds cert_lifetime = std::chrono::days(90);
  std::chrono::milliseconds shutdown_delay = std::chrono::seconds(5);
  std::chrono::milliseconds request_timeout = std::chrono::seconds(10);
  std::size_t threads = 0;  // 0: one for each available core
  std::size_t max_connections = 1024;
  std::size_t max_buffered_mib = 64;
  Log::Level log_level = Log::Level::info;
};

struct CheckOptions {
  std::vector<std::string> paths;
  bool live = false;
};

struct UsageOptions {
  bool all_namespaces = false;
  bool nodes = false;
};

struct DoctorOptions {
  std::string webhook_name = "gpugate";
  std::string probe;  // a namespace; the dry runs there are then the only check
};

using Serve = std::function<int(const CommonOptions&, const ServeOptions&, const Terminal&)>;

int check(const CommonOptions& common, const CheckOptions& options, const Terminal& terminal);
int usage(const CommonOptions& common, const UsageOptions& options, const Terminal& terminal);
int doctor(const CommonOptions& common, const DoctorOptions& options, const Terminal& terminal);
int profiles(const CommonOptions& common, const Terminal& terminal);

/// All of `main`: parses the arguments and runs the subcommand.
int run(int argc, char** argv, const Serve& serve);

}  // namespace gpugate::cli
