#pragma once

#include "devices/request/pod_request.hpp"

namespace gpugate::devices {

struct Dialect {
  const Profile* profile;
  bool managed;
};

/// The dialects that a pod speaks. More than one is a mistake.
std::vector<Dialect> dialects_of(const api::Pod& pod, const RequestContext& context);

/// The profile of the pod's scheduler, if that is one which shares cards by annotation.
const Profile* sharing_scheduler(const api::Pod& pod, const Catalog& catalog);

/// Whether the container has a limit of this profile, and does not turn it off with a count of 0.
bool speaks(const api::Container& container, const Profile& profile);

}  // namespace gpugate::devices
