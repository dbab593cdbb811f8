#pragma once

#include <set>
#include <variant>

#include "quota/ledger/reservation_tracker.hpp"

namespace gpugate::quota {

/// What a replica's watches say of an account at one moment.
struct Watched {
  Account account;
  const EndedPods& ended_pods;
  Versions versions;  // the account has everything up to these
  Time now;
};

/// One replica's side of one ledger, with no I/O. The caller asks for the `next` step, carries it out and
/// reports what came of it, until the round ends. A round makes one write at most, for all the requests that were
/// waiting when it began.
class LedgerProtocol {
 public:
  using Ticket = std::uint64_t;

  /// Report with `ledger_read`.
  struct ReadLedger {};
  /// Give the watches a moment, while `is_behind`. That only saves a list.
  struct AwaitWatch {};
  /// Report with `pod_read`.
  struct GetPod {
    std::string name;
  };
  /// Consistent lists of the namespace, or of the budget's namespaces and then their pods. Report with `pods_listed`.
  struct ListPods {};
  /// A compare-and-swap on `version`, or with 0 a create. Report with `ledger_written` or `write_conflicted`.
  struct WriteLedger {
    Ledger ledger;
    std::uint64_t version;
  };
  /// Only if it still has this version. There is nothing to report.
  struct DeleteLedger {
    std::uint64_t version;
  };
  struct EndRound {
    enum class Write : std::uint8_t { none, stored, conflicted };

    /// The reservations of the admitted ones are stored by now.
    std::vector<std::pair<Ticket, Verdict>> answers{};
    Write write = Write::none;
    bool some_must_wait = false;  // for their owners' earlier pods
    bool has_rival = false;       // another replica has written since this one last did
  };
  using Step = std::variant<ReadLedger, AwaitWatch, GetPod, ListPods, WriteLedger, DeleteLedger, EndRound>;

  /// `name` stands for the ledger in messages.
  LedgerProtocol(std::string name, Timing timing) : name_(std::move(name)), tracker_(timing) {}

  /// The request waits until a round answers it, or until it is withdrawn.
  Ticket submit(ReservationRequest request);
  /// A write that is on its way may still leave its reservation, which then expires.
  void withdraw(Ticket ticket) { waiting_.erase(ticket); }
  /// Removes what this review reserved, in the next round that succeeds. Its request must not be waiting.
  void undo(std::string review) { to_undo_.insert(std::move(review)); }

  Step next(const Watched& watched);
  void ledger_read(StoredLedger stored);
  void pod_read(const std::optional<LivePod>& pod);
  /// `version` is that of the first list, and `newest_namespace` the highest among a budget's namespaces.
  void pods_listed(UsageIndex pods, std::uint64_t version, std::uint64_t newest_namespace = 0);
  void ledger_written(std::uint64_t version);
  void write_conflicted();
  /// The step failed, or its answer was lost. The round is over, and its requests wait for another.
  void step_failed();

  /// News from the ledgers' watch. It only saves reads: a stale copy loses the compare-and-swap.
  void ledger_changed(StoredLedger stored);
  void forget_ledger() { stored_.reset(); }

  /// The last copy that was seen; empty if it must be read.
  [[nodiscard]] const std::optional<StoredLedger>& stored() const { return stored_; }
  [[nodiscard]] bool is_behind(Versions known) const;
  [[nodiscard]] bool is_undoing(const std::string& review) const { return to_undo_.contains(review); }
  [[nodiscard]] bool has_undoing() const { return !to_undo_.empty(); }
  /// By the watches and the last copy, which may both be stale.
  [[nodiscard]] bool looks_full(const ReservationRequest& request, const Watched& watched) const;
  [[nodiscard]] bool wrote_last() const { return stored_ && stored_->version == own_version_; }
  /// Whether a round with no request could drop a reservation, or delete the ledger.
  [[nodiscard]] bool needs_tidying(std::span<const Quota> quotas) const;

 private:
  struct Round {
    StoredLedger read;  // the write is conditional on its version
    Ledger ledger;
    std::vector<Ticket> tickets{};
    std::vector<ReservationRequest> requests{};
    std::set<std::string> undone{};   // reviews
    std::vector<Consumer> lookups{};  // still to be made; the last is in hand
    Time asked{};
    std::optional<UsageIndex> listed{};
    std::uint64_t grew_at = 0;  // the account's, when that list began
    EndRound end{};
  };

  /// A quiet watch can stay behind `Account::grew_at` and yet miss nothing. One list shows how far it really must be.
  struct Newcomers {
    std::uint64_t listed_for = 0;
    std::uint64_t newest_pod = 0;
  };

  Step begin_round(const Watched& watched);
  Step continue_round(Round& round, const Watched& watched);
  Step decide(Round& round, const Watched& watched);
  [[nodiscard]] bool may_miss_newcomers(const Watched& watched) const;
  [[nodiscard]] bool needs_fresh_list(const Round& round, const Watched& watched) const;
  void forget_undone(const Round& round);
  EndRound end_round(EndRound end);

  std::string name_;
  ReservationTracker tracker_;
  std::optional<StoredLedger> stored_;
  std::uint64_t own_version_ = 0;  // from this replica's last write
  std::map<Ticket, ReservationRequest> waiting_;
  Ticket last_ticket_ = 0;
  std::set<std::string> to_undo_;
  Newcomers newcomers_;
  bool must_read_ = false;
  bool has_awaited_watch_ = false;
  std::optional<Round> round_;
  std::optional<EndRound> ending_;  // the next step, once a write or a delete is over
};

}  // namespace gpugate::quota
