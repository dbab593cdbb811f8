#pragma once

#include "devices/request/pod_request.hpp"

namespace gpugate::devices {

struct Dialect {
  const Profile* profile;
  Service service;
  bool on_evidence = false;  // only the nodes say that it is the scheduler's own
  bool slices_only = false;  // its count belongs to another of the pod's dialects
};

/// The dialects that a pod speaks, and who serves each.
std::vector<Dialect> dialects_of(const api::Pod& pod, const RequestContext& context);

/// The profile of the pod's scheduler, if that is one which shares cards by annotation.
const Profile* sharing_scheduler(const api::Pod& pod, const Catalog& catalog);

/// Whether the container asks with the dialect's count, memory, percentage or cores.
bool speaks(const api::Container& container, const Dialect& dialect);

}  // namespace gpugate::devices
