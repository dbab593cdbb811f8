#pragma once

#include <stdexcept>

#include "devices/demand.hpp"

// The ways of asking that read_demand chooses among. Each adds asks, edits and warnings, or sets the fault.
namespace gpugate::devices {

/// A container's count, memory, percentage and cores.
void read_limits(const Pod& pod, std::size_t container, Stage stage, Demand& demand, Reading& reading);

/// A container's fixed MIG slices.
void read_slices(const Pod& pod, std::size_t container, Demand& demand, Reading& reading);

/// The pod's share annotations.
void read_shares(const Pod& pod, Demand& demand, Reading& reading);

/// "50", "50%" or " 50 % ", from 0 to 100.
std::optional<std::int64_t> parse_percentage(std::string_view text);

/// One whole card for the container.
Ask plain_ask(const Pod& pod, std::size_t container);

}  // namespace gpugate::devices
