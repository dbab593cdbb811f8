#include "webhook/cache/node_store.hpp"

#include <fmt/format.h>

#include <utility>

namespace gpugate::cache {

using Presence = devices::GpuNode::Presence;

NodeStore::NodeStore(List& all, const config::Config& config, quota::Duration linger, Log log)
    : Store(all, api::node_kind()), catalog_(&config.catalog), linger_(linger), log_(std::move(log)) {
  for (std::size_t i = 0; i < config.pools.size(); ++i) {
    // No node can have such a name.
    inventory_.put(pool_node(config.pools[i], fmt::format("pools[{}]", i), config.catalog));
  }
}

devices::GpuNode NodeStore::read_or_skip(api::Node described) {
  devices::GpuNode node;
  node.name = described.name;
  try {
    node = read_cards(std::move(described), *catalog_);
    unreadable_.erase(node.name);
  } catch (const std::runtime_error& error) {
    // Said once, not at every heartbeat.
    if (std::exchange(unreadable_[node.name], error.what()) != error.what()) {
      ++times_skipped_;
      log_.warn("node skipped", {{"name", node.name}, {"error", error.what()}});
    }
  }
  return node;
}

void NodeStore::put(const Field& object, const Now& now) {
  auto node = read_or_skip(api::read_node(object));
  const auto* old = inventory_.find(node.name);
  if (node.offers.empty() && old != nullptr && linger_ > quota::Duration::zero()) {
    lingering_until_.try_emplace(node.name, now.steady + linger_);
    node = *old;
    node.presence = Presence::lingering;
  } else {
    lingering_until_.erase(node.name);
  }
  if (inventory_.put(std::move(node))) ++changes_;
}

void NodeStore::erase(const std::string& key) {
  const std::string name(name_in(key));
  if (inventory_.erase(name)) ++changes_;
  lingering_until_.erase(name);
  unreadable_.erase(name);
}

std::vector<std::string> NodeStore::keys() const {
  std::vector<std::string> keys;
  for (const auto& [name, node] : inventory_.nodes()) {
    if (node.presence != Presence::pool) keys.push_back(key_of("", name));
  }
  for (const auto& entry : unreadable_) keys.push_back(key_of("", entry.first));
  return keys;
}

void NodeStore::catch_up(const Now& now) {
  std::erase_if(lingering_until_, [&](const auto& entry) {
    if (entry.second > now.steady) return false;
    if (inventory_.erase(entry.first)) ++changes_;
    return true;
  });
}

}  // namespace gpugate::cache
