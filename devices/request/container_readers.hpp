#pragma once

#include "devices/request/pod_request.hpp"

// The ways of asking that read_requests chooses among. Each adds requests, edits and warnings, or sets the error.
namespace gpugate::devices {

struct PodReading {
  const api::Pod* pod;
  const RequestContext* context;
  Stage stage;
};

/// A container's count, memory, percentage and cores.
void read_limits(const PodReading& reading, std::size_t container, PodRequest& pod_request, ParsedRequests& parsed);

/// A container's fixed MIG slices.
void read_slices(const PodReading& reading, std::size_t container, PodRequest& pod_request, ParsedRequests& parsed);

/// The pod's share annotations.
void read_shares(const PodReading& reading, PodRequest& pod_request, ParsedRequests& parsed);

/// "50", "50%" or " 50 % ", from 0 to 100.
std::optional<std::int64_t> parse_percentage(std::string_view text);

/// One whole card for the container.
ContainerRequest one_card_for(const api::Pod& pod, std::size_t container);

}  // namespace gpugate::devices
