#pragma once

#include <set>

#include "webhook/admission/cluster_state.hpp"

namespace gpugate::cluster {

/// Keeps the world's books and occupancy in step with the pods. It holds a small record for each GPU pod, and nothing
/// for other pods.
class PodTracker {
 public:
  explicit PodTracker(admission::ClusterState& state) : state_(&state) {}

  /// `seating` is for a pod that no scheduler has placed yet, but that should take room all the same.
  void put(const devices::Pod& pod, std::int64_t unix_time,
           std::optional<devices::Allocation> allocation = std::nullopt);
  /// By "namespace/name".
  void erase(const std::string& key);

  /// Prices again the pods that are not yet on a known node.
  void reprice();
  void release_terminated(std::int64_t unix_time);

  /// What the pod counts for; empty if it holds no GPU.
  [[nodiscard]] std::optional<quota::LivePod> appraise(const devices::Pod& pod, std::int64_t unix_time) const;
  [[nodiscard]] const quota::EndedPods& ended_pods() const { return ended_pods_; }
  [[nodiscard]] std::vector<std::string> keys() const;
  [[nodiscard]] std::size_t size() const { return records_.size(); }

 private:
  struct Record {
    devices::Allocation allocation;
    std::vector<devices::PodRequest> unsettled;  // empty once the price is final
    std::size_t sizing = 0;                      // a hash of its frozen annotations
    bool may_only_rise = false;                  // until it is bound, since a node that has gone may come back
    bool tampered = false;                       // they have changed, so the charge may only rise
  };
  struct Appraisal {
    quota::LivePod live;
    Record record;
  };

  [[nodiscard]] std::optional<Appraisal> look_at(const devices::Pod& pod) const;
  [[nodiscard]] const quota::LivePod* booked(std::string_view key) const;

  admission::ClusterState* state_;
  ByName<Record> records_;
  std::set<std::string> unsettled_;
  std::map<std::string, std::int64_t> grace_ends_;
  quota::EndedPods ended_pods_;
};

}  // namespace gpugate::cluster
