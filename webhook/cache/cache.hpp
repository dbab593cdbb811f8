#pragma once

#include <atomic>
#include <unordered_set>

#include "base/guarded.hpp"
#include "webhook/cache/cluster_state.hpp"

namespace gpugate::cache {

Now system_now();

/// The cluster state behind its lock, and the ways in which watches and files change it. Any thread may read.
class Cache {
 public:
  struct Options {
    Log log{};
    std::function<Now()> clock = system_now;
    quota::Duration linger{};             // see NodeStore
    bool trusts_applied_budgets = false;  // see ClusterState
  };

  Cache(const config::Config& config, Options options);

  /// The only way to the state. `reader` runs under a shared lock, and can return nothing that points into the state.
  template <class Reader>
  auto read(Reader reader) const -> decltype(std::declval<const Guarded<ClusterState>&>().read(reader)) {
    return state_.read(std::move(reader));
  }

  [[nodiscard]] const config::Config& config() const { return *config_; }
  [[nodiscard]] Now now() const { return options_.clock(); }
  /// In the order in which they are best filled.
  [[nodiscard]] const std::vector<const api::Kind*>& kinds() const { return kinds_; }
  /// Null for an object that no store keeps.
  [[nodiscard]] const api::Kind* kind_of(const Field& object) const;
  /// How many objects have been logged and skipped.
  [[nodiscard]] std::uint64_t times_skipped() const;

  /// Throws FieldError for an object of the wrong shape.
  void put(const api::Kind& kind, const Field& object);
  /// The same for an object from the API server, which is logged and skipped whatever is wrong with it.
  void put_or_skip(const api::Kind& kind, const Field& object);
  void put_pod(const api::Pod& pod, std::optional<devices::Allocation> allocation = std::nullopt);
  /// For a namespace that files use but do not describe. One that is known stays as it is.
  void assume_namespace(const std::string& name);
  void erase(const api::Kind& kind, const Field& object);
  /// Whatever is not put again between these two is erased.
  void begin_list(const api::Kind& kind);
  void end_list(const api::Kind& kind);
  void clear(const api::Kind& kind) {
    begin_list(kind);
    end_list(kind);
  }
  void catch_up();

  /// The embedded cluster's ledger. No API server follows, so an admitted pod exists at once. For any thread.
  quota::Verdict admit(const std::string& name_space, const quota::ReservationRequest& request);

 private:
  void change(const api::Kind& kind, const std::function<void(Store&)>& action);

  const config::Config* config_;
  Options options_;
  Guarded<ClusterState> state_;
  std::vector<const api::Kind*> kinds_;
  std::map<const api::Kind*, std::unordered_set<std::string>> not_listed_again_;  // for the one thread that lists
  std::atomic<std::uint64_t> times_skipped_ = 0;
};

}  // namespace gpugate::cache
