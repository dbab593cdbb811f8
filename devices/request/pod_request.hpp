#pragma once

#include <optional>

#include "api/quantity.hpp"
#include "devices/inventory/inventory.hpp"
#include "devices/profile/catalog.hpp"
#include "devices/request/card_selector.hpp"
#include "devices/request/edits.hpp"

namespace gpugate::devices {

/// Memory of this many MiB or more was surely meant as bytes.
inline constexpr std::int64_t implausible_mib = 1'000'000;

/// What one container wants of each of `count` cards.
struct ContainerRequest {
  std::size_t container = 0;  // in Pod::containers
  std::string container_name;
  api::Role role = api::Role::app;
  std::int64_t count = 1;
  std::int64_t memory_mib = 0;  // 0: it takes a share of whichever card it gets
  api::Share share;
  bool is_percentage = false;
  std::int64_t cores = 0;
  std::string slice;             // the resource of a fixed MIG slice
  std::int64_t slice_width = 0;  // of a slice that is cut on demand and asked for by width
};

/// What a pod wants, in one dialect.
struct PodRequest {
  const Profile* profile = nullptr;
  /// The profile of the scheduler that places it. It differs for whole cards under a scheduler that shares them.
  const Profile* host = nullptr;
  /// False if nothing shows that the profile's scheduler serves this pod. It is then charged, but not patched.
  bool managed = true;
  /// Not managed, although there are nodes to run it: so it is a stock pod, and the profile's checks do not bind it.
  bool stock = false;
  std::vector<ContainerRequest> containers;  // in the containers' order
  CardSelector selector;
  api::NodeConstraints nodes;
};

/// What the pod's surroundings say about it.
struct RequestContext {
  const Catalog* catalog;
  const Inventory* inventory;
  bool routable;  // gpugate may choose its scheduler
};

enum class Stage : std::uint8_t {
  draft,  // as it will be once the edits are made
  final,  // as a scheduler will read it: no edit is still to come
};

struct ParsedRequests {
  /// Empty for a pod that wants no GPU. Only an invalid pod has several, and an invalid pod asks for whole cards.
  std::vector<PodRequest> requests;
  std::optional<std::string> error;
  Edits edits;
  std::vector<std::string> warnings;
};

ParsedRequests read_requests(const api::Pod& pod, const RequestContext& context, Stage stage);

}  // namespace gpugate::devices
