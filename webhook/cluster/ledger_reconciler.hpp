#pragma once

#include "kube/watch.hpp"
#include "webhook/cluster/cache.hpp"
#include "webhook/cluster/ledger_format.hpp"

namespace gpugate::cluster {

struct LedgerCounts {
  std::atomic<std::uint64_t> writes = 0;
  std::atomic<std::uint64_t> written_bytes = 0;
  std::atomic<std::uint64_t> conflicts = 0;
  std::atomic<std::uint64_t> errors = 0;
  std::atomic<std::uint64_t> lists = 0;
  std::atomic<std::uint64_t> reservations = 0;
};

/// What all desks share.
struct LedgerContext {
  Executor executor;
  kube::Client* client;
  const Cache* cache;
  const kube::Watch* pod_watch;
  std::string own_namespace;
  Log log;
  LedgerCounts* counts;
};

/// One namespace's ledger, as this replica serves it: the I/O around the rules in quota/ledger.hpp.
/// It has one write in flight at a time, which carries every claim that queued meanwhile.
class LedgerReconciler {
 public:
  LedgerReconciler(const LedgerContext& context, std::string name_space);

  /// An admitted claim is answered only once its reservation is stored.
  Task<quota::Verdict> reserve(quota::ReservationRequest reservation, SteadyClock::time_point deadline);

  /// News from the watch. It only saves reads: a stale copy loses the compare-and-swap.
  void changed(StoredLedger stored);
  void forget() { stored_.reset(); }

  /// Drops reservations that have served, and deletes a ledger that nothing needs.
  void tend();
  [[nodiscard]] bool is_needless() const;
  [[nodiscard]] std::size_t reservations() const { return stored_ ? stored_->ledger.reservations.size() : 0; }

 private:
  struct Ticket {
    Ticket(quota::ReservationRequest wanted, const Executor& executor)
        : reservation(std::move(wanted)), answered(executor) {}
    quota::ReservationRequest reservation;
    std::optional<quota::Verdict> verdict;
    Signal answered;
  };
  using Tickets = std::vector<std::shared_ptr<Ticket>>;

  void start();
  Task<> work();
  /// Returns how long to wait before the next round.
  Task<SteadyClock::duration> round();
  Task<> fetch();
  Task<> let_watch_catch_up();
  Task<> give_way(SteadyClock::duration write_time, bool has_rival);
  [[nodiscard]] bool needs_fresh_list(const StoredLedger& stored,
                                      const std::vector<quota::ReservationRequest>& requests) const;
  Task<quota::UsageIndex> list_pods(StoredLedger& stored);
  Task<> look_up(std::vector<quota::Consumer> reservations);
  /// Returns false on a conflict.
  Task<bool> store(const quota::Ledger& ledger, std::uint64_t version);
  Task<> remove(std::uint64_t version);
  void answer(const std::shared_ptr<Ticket>& ticket, quota::Verdict verdict);
  void give_up(const std::string& cause);

  [[nodiscard]] const admission::NamespaceState& tenant() const { return context_->cache->state().tenant(name_space_); }
  [[nodiscard]] std::string collection_path() const;
  [[nodiscard]] std::string path() const;

  const LedgerContext* context_;
  std::string name_space_;
  std::optional<StoredLedger> stored_;  // empty: it must be read
  std::uint64_t own_version_ = 0;       // from this replica's last write
  Signal news_;
  quota::ReservationTracker tracker_;
  Tickets queue_;
  bool working_ = false;
  std::size_t callers_ = 0;
  std::string last_error_;
  SteadyClock::time_point rest_until_;
  SteadyClock::time_point watch_is_late_until_;
};

}  // namespace gpugate::cluster
