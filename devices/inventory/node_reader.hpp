#pragma once

#include "devices/inventory/card.hpp"
#include "devices/inventory/pool.hpp"

namespace gpugate::devices {

struct NodeReading {
  GpuNode node;
  std::string error;  // what is wrong with the registers that were left out
};

/// The node with the cards that it offers to each dialect.
NodeReading read_cards(api::Node facts, const Catalog& catalog, std::span<const Pool> pools = {});

GpuNode pool_node(const Pool& pool, std::string name, const Catalog& catalog);

/// Says of the node's unsized cards whether their size may be yet to come. Returns whether it has any.
bool set_awaits_labels(GpuNode& node, bool awaits);

}  // namespace gpugate::devices
