#pragma once

#include <set>

#include "devices/forecast/occupancy.hpp"
#include "webhook/cache/node_store.hpp"

namespace gpugate::cache {

/// Prices the pods, and keeps each namespace's usage and the cards' occupancy in step with them. It holds a small
/// record for each GPU pod, and nothing for other pods.
class PodStore final : public Store {
 public:
  PodStore(List& all, const config::Config& config, const NodeStore& nodes)
      : Store(all, api::pod_kind()), config_(&config), nodes_(&nodes) {}

  [[nodiscard]] const quota::UsageIndex& in(std::string_view name_space) const;
  [[nodiscard]] const ByName<quota::UsageIndex>& by_namespace() const { return usage_; }
  [[nodiscard]] const devices::Occupancy& occupancy() const { return occupancy_; }
  [[nodiscard]] const quota::EndedPods& ended() const { return ended_pods_; }
  /// How many GPU pods there are.
  [[nodiscard]] std::size_t size() const;
  /// What a pod that was read afresh counts for; empty if it holds no GPU. It is not stored.
  [[nodiscard]] std::optional<quota::LivePod> live_pod(const Field& object, const Now& now) const;

  void put(const Field& object, const Now& now) override;
  /// `allocation` is for a pod that no scheduler has placed yet, but that should take room all the same.
  void put(const api::Pod& pod, const Now& now, std::optional<devices::Allocation> allocation = std::nullopt);
  /// Charges a pod that no watch will ever deliver, as in the embedded cluster.
  void assume(const std::string& name_space, const quota::Consumer& consumer) { usage_[name_space].put({consumer}); }
  void erase(const std::string& key) override;
  [[nodiscard]] std::vector<std::string> keys() const override;
  void catch_up(const Now& now) override;

 private:
  struct Record {
    devices::Allocation allocation;
    std::vector<devices::PodRequest> unsettled;  // empty once the price is final
    quota::Usage floor;                          // until then, the least that it may be charged
    std::size_t sizing = 0;                      // a hash of its frozen annotations
    bool tampered = false;                       // they have changed, so the charge may only rise

    /// What the pod is charged at these prices. Keeps the requests that may yet cost something else.
    quota::Usage settle(std::vector<devices::PricedRequest> priced_requests);
  };
  struct PricedPod {
    quota::LivePod live;
    Record record;
  };

  [[nodiscard]] std::optional<PricedPod> price_pod(const api::Pod& pod) const;
  [[nodiscard]] const quota::LivePod* charged(std::string_view key) const;
  /// Prices again the pods that are not yet on a known node.
  void reprice();
  void release_terminated(std::int64_t unix_time);

  const config::Config* config_;
  const NodeStore* nodes_;
  std::uint64_t priced_at_ = 0;  // NodeStore::changes
  ByName<quota::UsageIndex> usage_;
  quota::UsageIndex no_usage_;
  devices::Occupancy occupancy_;
  ByName<Record> records_;
  std::set<std::string> unsettled_;
  std::map<std::string, std::int64_t> grace_ends_;
  quota::EndedPods ended_pods_;
};

}  // namespace gpugate::cache
