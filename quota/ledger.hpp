#pragma once

#include <chrono>

#include "quota/verdict.hpp"

// The rules by which replicas share one namespace's quota, as functions of state and time. docs/quotas.md says why
// they are safe. Whoever calls them does the reading and the compare-and-swap write.
namespace gpugate::quota {

using Time = std::chrono::steady_clock::time_point;
using Duration = std::chrono::steady_clock::duration;

struct Timing {
  Duration keep = std::chrono::seconds(2);        // a reservation whose pod has been seen
  Duration expiry = std::chrono::seconds(60);     // one whose pod has not
  Duration late_after = std::chrono::seconds(1);  // before asking why an owner's pods are late
};

/// Unseen pods that one owner may hold, beyond those of its recent pods that did appear.
inline constexpr std::size_t owner_allowance = 3;
/// Unseen pods that may have one name.
inline constexpr std::ptrdiff_t name_allowance = 16;
/// This many stay within a ConfigMap's 1 MiB, however long their names.
inline constexpr std::size_t ledger_capacity = 1200;

struct Ledger {
  /// Every pod that was admitted and is no longer reserved here is known to a watch that has reached this version.
  std::uint64_t mark = 0;
  std::vector<Consumer> reservations;

  /// Whether pods known up to this version, with the reservations, are all there is.
  [[nodiscard]] bool is_covered_by(std::uint64_t pod_version) const { return pod_version >= mark; }
  bool operator==(const Ledger&) const = default;
};

/// What one replica has seen of each reservation, on its own clock.
class ReservationTracker {
 public:
  explicit ReservationTracker(Timing timing) : timing_(timing) {}

  /// Call before anything else, whenever the ledger or the pods have changed.
  void observe(const Ledger& ledger, const UsageIndex& pods, const EndedPods& ended_pods, Time now);

  /// The reservations whose pods should be asked for by name: expired ones, and late ones of these claims' owners.
  [[nodiscard]] std::vector<Consumer> due_for_lookup(const Ledger& ledger, std::span<const ReservationRequest> requests,
                                                     Time now) const;
  /// `found` is the live pod that had that name at some moment after `asked`, or null.
  void looked_up(const Consumer& reservation, const LivePod* found, Time asked);

  struct Round {
    Ledger ledger;  // to be stored before any claim that it reserves is answered
    std::vector<Verdict> verdicts;
  };
  /// Decides the claims in order, and drops the reservations that have served. The book must cover the ledger's mark,
  /// unless there are no claims.
  [[nodiscard]] Round decide(const Ledger& ledger, const UsageIndex& pods, std::span<const Quota> quotas,
                             std::span<const ReservationRequest> requests, Time now) const;

 private:
  struct Progress {
    Time noticed;
    std::optional<Time> appeared;
    std::uint64_t version = 0;    // of the pod when it appeared
    std::optional<Time> missing;  // when a lookup last found no such pod
    bool ended = false;
  };
  struct OwnerRecord {
    std::size_t unseen = 0;
    std::size_t missing = 0;
    std::size_t appeared = 0;
  };

  [[nodiscard]] Progress of(const Consumer& reservation, Time now) const;
  [[nodiscard]] bool is_void(const Progress& progress) const;
  [[nodiscard]] OwnerRecord record_of(const std::string& owner, const Ledger& ledger, Time now) const;
  [[nodiscard]] Verdict::Kind may_reserve(const ReservationRequest& request, const Ledger& ledger, Time now) const;
  [[nodiscard]] Ledger tidied(const Ledger& ledger, Time now) const;

  Timing timing_;
  ByName<Progress> tracker_;
};

}  // namespace gpugate::quota
