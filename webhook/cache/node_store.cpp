#include "webhook/cache/node_store.hpp"

#include <fmt/format.h>

#include <utility>

#include "devices/inventory/autoscalers.hpp"
#include "devices/inventory/node_reader.hpp"

namespace gpugate::cache {

using Presence = devices::GpuNode::Presence;

NodeStore::NodeStore(List& all, const config::Config& config, quota::Duration linger, Log log)
    : Store(all, api::node_kind()), config_(&config), linger_(linger), log_(std::move(log)) {
  for (std::size_t i = 0; i < config.pools.size(); ++i) {
    // No node can have such a name.
    inventory_.put(pool_node(config.pools[i], fmt::format("pools[{}]", i), config.catalog));
  }
}

devices::GpuNode NodeStore::read_or_skip(api::Node described) {
  auto [node, error] = read_cards(std::move(described), config_->catalog, config_->pools);
  if (error.empty()) {
    unreadable_.erase(node.name);
  } else if (std::exchange(unreadable_[node.name], error) != error) {
    // Said once, not at every heartbeat.
    ++times_skipped_;
    log_.warn("node skipped", {{"name", node.name}, {"error", error}});
  }
  return std::move(node);
}

void NodeStore::put(const Field& object, const Now& now) {
  auto described = api::read_node(object);
  autoscaled_.erase(described.name);
  if (devices::shows_autoscaler(described)) autoscaled_.insert(described.name);
  const auto new_until = described.created + config_->new_node_seconds;
  auto node = read_or_skip(std::move(described));
  if (new_until > now.unix_time && set_awaits_labels(node, true)) new_until_[node.name] = new_until;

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
  new_until_.erase(name);
  autoscaled_.erase(name);
  unreadable_.erase(name);
}

std::vector<std::string> NodeStore::keys() const {
  std::vector<std::string> keys;
  for (const auto& [name, node] : inventory_.nodes()) {
    if (node.presence != Presence::pool) keys.push_back(key_of("", name));
  }
  for (const auto& entry : inventory_.dormant()) keys.push_back(key_of("", entry.first));
  for (const auto& entry : unreadable_) keys.push_back(key_of("", entry.first));
  for (const auto& name : autoscaled_) keys.push_back(key_of("", name));
  return keys;
}

void NodeStore::catch_up(const Now& now) {
  std::erase_if(lingering_until_, [&](const auto& entry) {
    if (entry.second > now.steady) return false;
    if (inventory_.erase(entry.first)) ++changes_;
    return true;
  });
  std::erase_if(new_until_, [&](const auto& entry) {
    if (entry.second > now.unix_time) return false;
    if (const auto* found = inventory_.find(entry.first)) {
      auto node = *found;
      if (set_awaits_labels(node, false) && inventory_.put(std::move(node))) ++changes_;
    }
    return true;
  });
}

}  // namespace gpugate::cache
