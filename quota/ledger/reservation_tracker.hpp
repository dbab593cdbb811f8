#pragma once

#include <span>

#include "quota/ledger/owners.hpp"

namespace gpugate::quota {

/// What one replica has seen of each reservation, on its own clock.
class ReservationTracker {
 public:
  explicit ReservationTracker(Timing timing) : timing_(timing), owners_(timing) {}

  /// Call before anything else, whenever the ledger or the pods have changed.
  void observe(const Ledger& ledger, const CountedPods& pods, const EndedPods& ended_pods, Time now);

  /// The reservations whose pods should be asked for by name: expired ones, and late ones of these requests' owners.
  [[nodiscard]] std::vector<Consumer> due_for_lookup(const Ledger& ledger, std::span<const ReservationRequest> requests,
                                                     Time now) const;
  /// `found` is the live pod that had that name at some moment after `asked`, or null.
  void looked_up(const Consumer& reservation, const LivePod* found, Time asked);

  /// The reservations that hold room beyond these pods.
  [[nodiscard]] UnseenReservations unseen(const Ledger& ledger, const CountedPods& pods, Time now) const;

  struct Outcome {
    Ledger ledger;  // to be stored before any request that it reserves is answered
    std::vector<Verdict> verdicts;
  };
  /// Decides the requests in order, and drops the reservations that have served. The pods must cover the ledger's mark,
  /// unless there are no requests.
  [[nodiscard]] Outcome decide(const Ledger& ledger, const CountedPods& pods, std::span<const Quota> quotas,
                               std::span<const ReservationRequest> requests, Time now) const;

 private:
  struct Progress {
    Time noticed;
    std::optional<Time> appeared;
    std::uint64_t version = 0;    // of the pod when it appeared
    std::optional<Time> missing;  // when a lookup last found no such pod
    bool ended = false;
  };

  [[nodiscard]] Progress of(const Consumer& reservation, Time now) const;
  [[nodiscard]] bool is_void(const Progress& progress) const;
  void note_appearance(const Consumer& reservation, Progress& progress, std::uint64_t version, Time now);
  [[nodiscard]] Verdict::Kind judge_owner(const Consumer& pod, const Ledger& ledger, const CountedPods& pods,
                                          Time now) const;
  [[nodiscard]] Verdict::Kind reserve(Consumer reservation, Ledger& ledger, Time now) const;
  [[nodiscard]] Ledger tidied(const Ledger& ledger, Time now) const;

  Timing timing_;
  ByName<Progress> tracker_;
  OwnerBrake owners_;
};

}  // namespace gpugate::quota
