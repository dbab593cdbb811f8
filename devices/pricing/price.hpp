#pragma once

#include "devices/pricing/charge.hpp"
#include "devices/request/pod_request.hpp"

namespace gpugate::devices {

/// The proof that a pod cannot fit a node even when that is empty.
struct Misfit {
  /// From the furthest miss to the nearest.
  enum class Cause : std::uint8_t { small_cards, few_cards, numa, total_memory, total_cores };

  Cause cause = Cause::small_cards;
  std::size_t container = 0;  // in PodRequest::containers
  std::string node;
  std::int64_t wanted = 0;
  std::int64_t offered = 0;  // the largest card's MiB; or cards, MiB or cores, as the cause says
};

struct Price {
  enum class Fit : std::uint8_t { fits, never, no_cards };

  /// What the memory rests on, where it depends on the card.
  enum class Size : std::uint8_t {
    known,
    assumed,  // unknownCardMiB stands in for a card that gives no size
    unknown,  // a guess does
  };

  Fit fit = Fit::no_cards;
  Size size = Size::known;
  Charge charge;
  std::vector<Charge> parts;        // for each container's request
  std::vector<ModelCharge> models;  // each that it could land on
  std::string unsized_node;         // one that the pod could get, if the size is not known and there is one
  std::string dearest_model;        // if the pod could get cards on which it costs less
  bool depends_on_card = false;
  /// Of the eligible cards; with no candidate, of the selected ones. 0 if there are none.
  std::int64_t smallest_mib = 0;
  std::int64_t largest_mib = 0;
  Misfit misfit;  // on the best node, if it never fits

  [[nodiscard]] bool sized() const { return size != Size::unknown; }
};

/// What the request costs on the dearest node that could run it. This prices new pods, watched pods and templates.
Price price(const PodRequest& pod_request, const Inventory& inventory);

/// Whether the node's cards could hold the request, were they empty.
bool fits(const PodRequest& pod_request, const GpuNode& node);

struct PricedRequest {
  PodRequest request;
  Price price;
};

std::vector<PricedRequest> price_each(std::vector<PodRequest> requests, const Inventory& inventory);

/// What a pod costs over all its dialects.
Charge total_charge(std::span<const PricedRequest> priced);
/// The least certain of their sizes.
Price::Size size_of(std::span<const PricedRequest> priced);

}  // namespace gpugate::devices
