#pragma once

#include <optional>

#include "api/node.hpp"
#include "devices/inventory/card.hpp"
#include "devices/profile/catalog.hpp"

namespace gpugate::devices {

/// The node with the cards that it offers to each dialect. Throws std::runtime_error for a broken register.
GpuNode read_cards(api::Node facts, const Catalog& catalog);

/// Nodes that an autoscaler could bring.
struct Pool {
  std::string dialect;
  std::string model;
  std::int64_t memory_mib = 0;
  std::int64_t cards = 0;
  StringMap labels;
};

GpuNode pool_node(const Pool& pool, std::string name, const Catalog& catalog);

/// The card that a fixed slice's resource stands for, such as 3g.20gb. Empty if the name gives no size.
std::optional<Card> slice_card(std::string_view resource, const Profile& profile);

}  // namespace gpugate::devices
