#pragma once

#include "api/pod.hpp"

namespace gpugate::workloads {

/// Something that will make pods.
struct Workload {
  struct Task {
    std::string name;  // only where there can be several
    api::Pod pod;
    std::int64_t replicas = 1;
  };

  std::vector<Task> tasks;
  std::int64_t gang = 0;     // pods that must all exist before any runs
  std::int64_t running = 0;  // pods that it has now
  std::optional<std::string> queue;
  bool on_every_node = false;
  bool surges = false;
  bool suspended = false;
};

bool is_workload(std::string_view group, std::string_view kind);

/// The fields that `read_workload` reads, of any kind of workload.
FieldFilter workload_filter();

/// Its pods have no name or namespace. Throws FieldError.
Workload read_workload(const Field& object, std::string_view group, std::string_view kind,
                       std::span<const std::string> env_names);

}  // namespace gpugate::workloads
