#pragma once

#include <atomic>
#include <mutex>
#include <shared_mutex>
#include <unordered_set>

#include "base/json/field.hpp"
#include "base/log.hpp"
#include "webhook/cluster/pod_tracker.hpp"

namespace gpugate::cluster {

/// In the order in which they are best read: pods are priced from nodes.
enum class Kind : std::uint8_t { node, name_space, quota, volcano_queue, kai_queue, pod };

struct KindInfo {
  Kind kind;
  std::string_view api_version;
  std::string_view name;
  std::string_view plural;
  std::string_view label;  // in logs and metrics
  bool namespaced;
  bool optional;  // its CRD may not be installed

  /// For one namespace, or for all.
  [[nodiscard]] std::string path(std::string_view name_space = {}) const;
};

inline constexpr std::array<KindInfo, 6> kinds{{
    {Kind::node, "v1", "Node", "nodes", "nodes", false, false},
    {Kind::name_space, "v1", "Namespace", "namespaces", "namespaces", false, false},
    {Kind::quota, "v1", "ResourceQuota", "resourcequotas", "resourcequotas", true, false},
    {Kind::volcano_queue, "scheduling.volcano.sh/v1beta1", "Queue", "queues", "queues.scheduling.volcano.sh", false,
     true},
    {Kind::kai_queue, "scheduling.run.ai/v2", "Queue", "queues", "queues.scheduling.run.ai", false, true},
    {Kind::pod, "v1", "Pod", "pods", "pods", true, false},
}};

inline const KindInfo& info(Kind kind) { return kinds.at(static_cast<std::size_t>(kind)); }

/// Empty for an object that the view does not keep.
std::optional<Kind> kind_of(const Field& object);

struct Now {
  quota::Time steady;
  std::int64_t unix_time;
};
using Clock = std::function<Now()>;
Now system_now();

/// The cluster as far as we know it. One thread changes it, and any may read it.
class Cache {
 public:
  struct Options {
    Log log{};
    Clock clock = system_now;
    /// How long a node that loses all its cards keeps them, for price and never-fits.
    quota::Duration linger{};
  };

  Cache(const admission::Config& config, Options options);

  /// Holds a lock while `reader` runs.
  template <class Reader>
  auto read(Reader reader) const {
    const std::shared_lock lock(mutex_);
    return reader(state_);
  }
  /// These need no lock on the thread that changes the view.
  [[nodiscard]] const admission::ClusterState& state() const { return state_; }
  [[nodiscard]] const PodTracker& pods() const { return pods_; }
  [[nodiscard]] const std::map<std::string, std::string>& unreadable_nodes() const { return unreadable_nodes_; }
  [[nodiscard]] Now now() const { return options_.clock(); }

  /// Throws FieldError for an object of the wrong shape. A node with a broken register is logged and skipped.
  void put(Kind kind, const Field& object);
  /// The same for an object from the API server, which is logged and skipped whatever is wrong with it.
  void put_or_skip(Kind kind, const Field& object);
  void put_pod(const devices::Pod& pod, std::optional<devices::Allocation> allocation = std::nullopt);
  void erase(Kind kind, const Field& object);

  /// Whatever is not put again between these two is erased.
  void begin_list(Kind kind);
  void end_list(Kind kind);

  /// Does what the passing of time, or a change of nodes, calls for.
  void catch_up();

  /// The embedded cluster's ledger. No API server follows, so an admitted pod exists at once. For any thread.
  quota::Verdict admit(const std::string& name_space, const quota::ReservationRequest& reservation);

  struct Counts {
    std::atomic<std::uint64_t> unreadable = 0;
    std::atomic<std::uint64_t> inventory_changes = 0;
  };
  [[nodiscard]] const Counts& counts() const { return counts_; }

 private:
  void put_node(const Field& object);
  void put_quota(const Field& object);
  void store_node(devices::Node node);
  void erase_key(Kind kind, const std::string& key);
  void note_inventory(bool changed);
  [[nodiscard]] std::vector<std::string> keys(Kind kind) const;

  Options options_;
  mutable std::shared_mutex mutex_;
  admission::ClusterState state_;
  PodTracker pods_;
  std::map<std::string, quota::Time> lingering_;
  std::map<std::string, std::string> unreadable_nodes_;
  std::map<Kind, std::unordered_set<std::string>> unconfirmed_;
  bool prices_are_stale_ = false;
  Counts counts_;
};

}  // namespace gpugate::cluster
