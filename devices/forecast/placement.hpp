#pragma once

#include <map>

#include "devices/forecast/occupancy.hpp"

namespace gpugate::devices {

/// Why a card cannot take a container now, in the order that the schedulers test.
enum class Obstacle : std::uint8_t { unhealthy, slots, not_idle, memory, cores, slices };

/// Why a pod must wait.
struct Shortage {
  std::map<Obstacle, std::int64_t> cards;
  std::int64_t most_free_mib = 0;  // among the cards that lack memory
  std::int64_t closed_nodes = 0;   // cordoned or tainted
  std::int64_t short_nodes = 0;    // they have room on some cards, but not on enough
};

struct Forecast {
  std::optional<Allocation> allocation;
  Shortage shortage;
};

/// Of one container on one card.
inline constexpr std::size_t most_forecast_tries = 200'000;

/// Where the scheduler would put the pod now. Empty if the dialect has no forecast, or if it would take too long. It
/// binds nothing.
std::optional<Forecast> forecast(const api::Pod& pod, const PodRequest& pod_request, const Inventory& inventory,
                                 const Occupancy& occupancy);

}  // namespace gpugate::devices
