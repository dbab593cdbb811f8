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
  bool whole_device = false;     // it takes what the plugin calls a device: a card, a slice, or a replica of either
  std::string slice;             // the resource of a fixed MIG slice
  std::int64_t slice_width = 0;  // of a slice that is cut on demand and asked for by width
};

/// Who hands a pod the devices that it asks for in some dialect. Only its own scheduler's checks and edits bind it.
enum class Service : std::uint8_t {
  own,      // the dialect's scheduler
  foreign,  // another scheduler, which reads the same limits
  stock,    // the vendor's own plugin, which hands out whole cards
};

/// What a pod wants, in one dialect.
struct PodRequest {
  const Profile* profile = nullptr;
  /// The profile of the scheduler that places it. It differs for whole cards under a scheduler that shares them.
  const Profile* host = nullptr;
  Service service = Service::own;
  std::vector<ContainerRequest> containers;  // in the containers' order
  CardSelector selector;
  api::NodeConstraints nodes;

  [[nodiscard]] bool has_percentage_to_rewrite() const {
    return profile->mutation.rewrite_percentage && std::ranges::any_of(containers, &ContainerRequest::is_percentage);
  }
};

/// Which pods gpugate may still send to a dialect's scheduler.
enum class Routing : std::uint8_t {
  none,    // the pod has its scheduler, or has opted out
  proven,  // those that ask in a way that no other scheduler reads
  any,     // also those with a bare count, where a node shows that the scheduler serves it
};

/// What the pod's surroundings say about it.
struct RequestContext {
  const Catalog* catalog;
  const Inventory* inventory;
  Routing routing;
};

enum class Stage : std::uint8_t {
  draft,  // as it will be once the edits are made
  final,  // as a scheduler will read it: no edit is still to come
};

struct ParsedRequests {
  /// One for each dialect, so none for a pod that wants no GPU. An invalid pod asks for whole cards.
  std::vector<PodRequest> requests;
  std::optional<std::string> error;
  bool is_fraction = false;         // the error is one that the API server finds too, before it calls a validator
  bool routed_on_evidence = false;  // the pod could also be left to the vendor's own plugin
  Edits edits;
  std::vector<std::string> warnings;
};

ParsedRequests read_requests(const api::Pod& pod, const RequestContext& context, Stage stage);

}  // namespace gpugate::devices
