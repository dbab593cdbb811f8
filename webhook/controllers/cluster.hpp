#pragma once

#include "kube/async.hpp"
#include "webhook/cache/cache.hpp"

namespace gpugate::controllers {

/// What the server needs of a cluster, whether it is live or embedded. For any thread.
class Cluster {
 public:
  Cluster() = default;
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;
  Cluster(Cluster&&) = delete;
  Cluster& operator=(Cluster&&) = delete;
  virtual ~Cluster() = default;

  [[nodiscard]] virtual const cache::Cache& cache() const = 0;
  /// Whether the first lists are complete.
  [[nodiscard]] virtual bool ready() const = 0;
  /// Not from a watch. None, if they cannot be read at once.
  virtual Task<std::vector<quota::Quota>> current_quotas(std::string name_space) = 0;
  /// Puts a namespace that the watch has yet to bring into the cache. Returns what went wrong, or nothing.
  virtual Task<std::string> look_up_namespace(std::string name) = 0;
  /// In every ledger that counts the pod. Answers by the deadline, if only to say that it could not.
  virtual Task<quota::Verdict> reserve(std::string name_space, std::string review, quota::ReservationRequest request,
                                       SteadyClock::time_point deadline) = 0;
};

/// A cluster that was read from files.
class EmbeddedCluster final : public Cluster {
 public:
  explicit EmbeddedCluster(cache::Cache& cache) : cache_(&cache) {}

  [[nodiscard]] const cache::Cache& cache() const override { return *cache_; }
  [[nodiscard]] bool ready() const override { return true; }
  Task<std::vector<quota::Quota>> current_quotas(std::string name_space) override {
    const auto copy = [&name_space](const cache::ClusterState& state) {
      const auto quotas = state.quotas.in(name_space);
      return std::vector(quotas.begin(), quotas.end());
    };
    co_return cache_->read(copy);
  }
  Task<std::string> look_up_namespace(std::string name) override {
    cache_->assume_namespace(name);
    co_return "";
  }
  Task<quota::Verdict> reserve(std::string name_space, std::string /*review*/, quota::ReservationRequest request,
                               SteadyClock::time_point /*deadline*/) override {
    co_return cache_->admit(name_space, request);
  }

 private:
  cache::Cache* cache_;
};

}  // namespace gpugate::controllers
