#pragma once

#include "kube/watch.hpp"
#include "quota/ledger/protocol.hpp"
#include "webhook/cache/cache.hpp"

namespace gpugate::controllers {

struct LedgerCounts {
  std::atomic<std::uint64_t> writes = 0;
  std::atomic<std::uint64_t> written_bytes = 0;
  std::atomic<std::uint64_t> conflicts = 0;
  std::atomic<std::uint64_t> errors = 0;
  std::atomic<std::uint64_t> lists = 0;
  std::atomic<std::uint64_t> reservations = 0;
  std::atomic<std::uint64_t> undone = 0;
};

/// What all reconcilers share.
struct LedgerContext {
  Executor executor;
  kube::Client* client;
  const cache::Cache* cache;
  const kube::Watch* pod_watch;
  const kube::Watch* namespace_watch;
  std::string own_namespace;
  Log log;
  LedgerCounts* counts;
};

/// Keeps the ledger ConfigMap of one namespace or one budget: it carries out the steps of quota/ledger/protocol.hpp
/// against the API server, and paces them.
class LedgerReconciler {
 public:
  LedgerReconciler(const LedgerContext& context, std::string key);

  /// An admitted request is answered only once its reservation is stored.
  Task<quota::Verdict> reserve(quota::ReservationRequest request, SteadyClock::time_point deadline);
  [[nodiscard]] bool looks_full(const quota::ReservationRequest& request) const;
  /// Removes what the review reserved. Past the deadline that goes on, but nobody waits for it.
  Task<> undo(std::string review, SteadyClock::time_point deadline);

  /// News from the watch.
  void changed(quota::StoredLedger stored);
  void forget() { protocol_.forget_ledger(); }
  /// Drops reservations that have served, and deletes a ledger that nothing needs.
  void tidy();
  [[nodiscard]] bool is_needless() const;
  [[nodiscard]] std::size_t reservations() const;

 private:
  using Protocol = quota::LedgerProtocol;

  struct Caller {
    explicit Caller(const Executor& executor) : answered(executor) {}

    std::optional<quota::Verdict> verdict;
    Signal answered;
  };

  void start();
  Task<> work();
  Task<> run_round();
  /// Returns how long to wait before the next round.
  SteadyClock::duration take_failure(const std::runtime_error& error);

  Task<> carry_out(Protocol::ReadLedger step);
  Task<> carry_out(Protocol::AwaitWatch step);
  Task<> carry_out(Protocol::GetPod step);
  Task<> carry_out(Protocol::ListPods step);
  Task<> carry_out(Protocol::WriteLedger step);
  Task<> carry_out(Protocol::DeleteLedger step);
  Task<> carry_out(Protocol::EndRound end);
  Task<> give_way(bool has_rival);

  void answer(Protocol::Ticket ticket, quota::Verdict verdict);
  Task<std::uint64_t> list_pods(std::string name_space, quota::UsageIndex& pods);
  [[nodiscard]] bool is_of_budget() const { return key_.starts_with(quota::budget_key_prefix); }
  [[nodiscard]] quota::Versions versions() const;
  [[nodiscard]] quota::Watched watched(const cache::ClusterState& state) const;
  [[nodiscard]] bool has_unanswered() const;
  [[nodiscard]] std::optional<quota::LivePod> live_pod(const Field& object) const;
  [[nodiscard]] std::string path() const;

  const LedgerContext* context_;
  std::string key_;
  Protocol protocol_;
  std::map<Protocol::Ticket, std::unique_ptr<Caller>> callers_;
  std::size_t undoers_ = 0;
  Signal news_;
  bool working_ = false;
  std::string last_error_;
  SteadyClock::duration write_time_{};
  SteadyClock::time_point rest_until_;
  SteadyClock::time_point watch_is_late_until_;
};

}  // namespace gpugate::controllers
