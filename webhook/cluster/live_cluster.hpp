#pragma once

#include <list>

#include "webhook/cluster/cluster.hpp"
#include "webhook/cluster/ledger_desk.hpp"

namespace gpugate::cluster {

/// A real cluster: watches that feed the view, and the ledgers. All of its work runs on one executor.
class LiveCluster final : public Cluster {
 public:
  LiveCluster(const Executor& executor, kube::Client& client, View& view, const std::string& own_namespace,
              const Log& log);

  Task<> run();

  [[nodiscard]] const View& view() const override { return *view_; }
  [[nodiscard]] bool ready() const override { return ready_; }
  Task<quota::Verdict> reserve(std::string name_space, quota::Claim claim, SteadyClock::time_point deadline) override;

  [[nodiscard]] const std::list<kube::Watch>& watches() const { return watches_; }
  [[nodiscard]] const LedgerCounts& ledger_counts() const { return counts_; }

 private:
  void watch_ledgers();
  LedgerDesk& desk(const std::string& name_space);
  Task<quota::Verdict> reserve_here(std::string name_space, quota::Claim claim, SteadyClock::time_point deadline);
  Task<> await_first_lists(const kube::Watch* except) const;
  void tend_ledgers();

  View* view_;
  LedgerCounts counts_;
  LedgerOffice office_;
  std::list<kube::Watch> watches_;
  ByName<LedgerDesk> desks_;
  std::atomic<bool> ready_ = false;
};

}  // namespace gpugate::cluster
