#pragma once

#include "webhook/admission/cluster_state.hpp"
#include "webhook/admission/decision.hpp"

namespace gpugate::admission {

/// Something that will make pods.
struct Workload {
  struct Task {
    std::string name;  // only where there can be several
    devices::Pod pod;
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

Workload read_workload(const Field& object, const Request& request, const devices::Catalog& catalog);

/// Judges it at apply time. Its pods are charged and patched when they are made, not now.
void validate_workload(const Request& request, const ClusterState& state, Decision& decision);

}  // namespace gpugate::admission
