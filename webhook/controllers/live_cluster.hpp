#pragma once

#include <list>

#include "webhook/controllers/cluster.hpp"
#include "webhook/controllers/ledger_reconciler.hpp"

namespace gpugate::controllers {

/// A real cluster: watches that feed the cache, and the ledgers. All of its work runs on one executor.
class LiveCluster final : public Cluster {
 public:
  LiveCluster(const Executor& executor, kube::Client& client, cache::Cache& cache, const std::string& own_namespace,
              const Log& log);

  Task<> run();

  [[nodiscard]] const cache::Cache& cache() const override { return *cache_; }
  [[nodiscard]] bool ready() const override { return ready_; }
  Task<std::vector<quota::Quota>> current_quotas(std::string name_space) override;
  Task<std::string> look_up_namespace(std::string name) override;
  Task<quota::Verdict> reserve(std::string name_space, std::string review, quota::ReservationRequest request,
                               SteadyClock::time_point deadline) override;

  [[nodiscard]] const std::list<kube::Watch>& watches() const { return watches_; }
  [[nodiscard]] const LedgerCounts& ledger_counts() const { return counts_; }

 private:
  void watch_ledgers();
  LedgerReconciler& reconciler(const std::string& key);
  Task<quota::Verdict> reserve_here(std::string name_space, std::string review, quota::ReservationRequest request,
                                    SteadyClock::time_point deadline);
  Task<std::vector<quota::Quota>> list_quotas(std::string name_space) const;
  Task<std::string> get_namespace(std::string name) const;
  Task<> await_first_lists(const kube::Watch* except) const;
  void tidy_ledgers();

  cache::Cache* cache_;
  LedgerCounts counts_;
  LedgerContext context_;
  std::list<kube::Watch> watches_;
  ByName<LedgerReconciler> reconcilers_;
  std::atomic<bool> ready_ = false;
};

}  // namespace gpugate::controllers
