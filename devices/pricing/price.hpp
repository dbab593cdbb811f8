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

  Fit fit = Fit::no_cards;
  Charge charge;
  std::vector<Charge> parts;  // for each container's request
  /// False if the memory rests on an assumed card, since no selected one has a known size.
  bool sized = true;
  /// Of the eligible cards; with no candidate, of the selected ones. 0 if there are none.
  std::int64_t smallest_mib = 0;
  std::int64_t largest_mib = 0;
  Misfit misfit;  // on the best node, if it never fits
};

/// What the request costs on the dearest node that could run it. This prices new pods, watched pods and templates.
Price price(const PodRequest& pod_request, const Inventory& inventory);

struct PricedRequest {
  PodRequest request;
  Price price;
};

std::vector<PricedRequest> price_each(std::vector<PodRequest> requests, const Inventory& inventory);

}  // namespace gpugate::devices
