#pragma once

#include <list>

#include "webhook/cluster/cluster.hpp"
#include "webhook/cluster/ledger_reconciler.hpp"

namespace gpugate::cluster {

/// A real cluster: watches that feed the view, and the ledgers. All of its work runs on one executor.
class LiveCluster final : public Cluster {
 public:
  LiveCluster(const Executor& executor, kube::Client& client, Cache& cache, const std::string& own_namespace,
              const Log& log);

  Task<> run();

  [[nodiscard]] const Cache& cache() const override { return *cache_; }
  [[nodiscard]] bool ready() const override { return ready_; }
  Task<quota::Verdict> reserve(std::string name_space, quota::ReservationRequest reservation,
                               SteadyClock::time_point deadline) override;

  [[nodiscard]] const std::list<kube::Watch>& watches() const { return watches_; }
  [[nodiscard]] const LedgerCounts& ledger_counts() const { return counts_; }

 private:
  void watch_ledgers();
  LedgerReconciler& desk(const std::string& name_space);
  Task<quota::Verdict> reserve_here(std::string name_space, quota::ReservationRequest reservation,
                                    SteadyClock::time_point deadline);
  Task<> await_first_lists(const kube::Watch* except) const;
  void tend_ledgers();

  Cache* cache_;
  LedgerCounts counts_;
  LedgerContext context_;
  std::list<kube::Watch> watches_;
  ByName<LedgerReconciler> desks_;
  std::atomic<bool> ready_ = false;
};

}  // namespace gpugate::cluster
