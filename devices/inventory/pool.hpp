#pragma once

#include "api/node.hpp"
#include "devices/profile/catalog.hpp"

namespace gpugate::devices {

/// Nodes that an autoscaler could bring.
struct Pool {
  std::string dialect;
  std::string model;
  std::int64_t memory_mib = 0;
  std::int64_t cards = 0;
  StringMap labels;
};

/// The pool's labels, and those that the kubelet and the vendor's labeller will give its nodes.
StringMap labels_of(const Pool& pool, const Catalog& catalog);

/// Of the pools with this profile's kind of card whose labels the node has, the one with the largest cards. Or null.
const Pool* pool_of(const api::Node& node, const Profile& profile, std::span<const Pool> pools, const Catalog& catalog);

}  // namespace gpugate::devices
