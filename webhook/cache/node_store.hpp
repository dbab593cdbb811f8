#pragma once

#include <set>

#include "base/log.hpp"
#include "config/config.hpp"
#include "devices/inventory/inventory.hpp"
#include "webhook/cache/store.hpp"

namespace gpugate::cache {

/// Keeps the inventory in step with the nodes. It starts with the configured pools, and keeps no node that shows no
/// sign of a card.
class NodeStore final : public Store {
 public:
  /// `linger` is how long a node that loses all its cards keeps them, for price and never-fits.
  NodeStore(List& all, const config::Config& config, quota::Duration linger, Log log);

  [[nodiscard]] const devices::Inventory& inventory() const { return inventory_; }
  /// How often the inventory has changed.
  [[nodiscard]] std::uint64_t changes() const { return changes_; }
  /// Whether any node, with cards or without, has an autoscaler's mark.
  [[nodiscard]] bool shows_autoscaler() const { return !autoscaled_.empty(); }
  /// The nodes with a register that is skipped, and what is wrong with each.
  [[nodiscard]] const std::map<std::string, std::string>& unreadable() const { return unreadable_; }
  [[nodiscard]] std::uint64_t times_skipped() const { return times_skipped_; }

  void put(const Field& object, const Now& now) override;
  void erase(const std::string& key) override;
  [[nodiscard]] std::vector<std::string> keys() const override;
  void catch_up(const Now& now) override;

 private:
  devices::GpuNode read_or_skip(api::Node described);

  const config::Config* config_;
  quota::Duration linger_;
  Log log_;
  devices::Inventory inventory_;
  std::map<std::string, quota::Time> lingering_until_;
  std::map<std::string, std::int64_t> new_until_;  // Unix seconds, for nodes that have given no size yet
  std::set<std::string> autoscaled_;
  std::map<std::string, std::string> unreadable_;
  std::uint64_t changes_ = 0;
  std::uint64_t times_skipped_ = 0;
};

}  // namespace gpugate::cache
