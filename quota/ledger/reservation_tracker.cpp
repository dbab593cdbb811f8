#include "quota/ledger/reservation_tracker.hpp"

namespace gpugate::quota {
namespace {

using Kind = Verdict::Kind;

/// A pod that gains a deadline is reserved again, for its new scope. Each attempt at that has an owner of its own.
std::string key_of(const Consumer& reservation) {
  return reservation.uid + (reservation.scope.terminating ? "+" + reservation.owner : "");
}

bool fulfils(const LivePod* pod, const Consumer& reservation) {
  return pod != nullptr && pod->consumer.uid == reservation.uid &&
         (pod->consumer.scope.terminating || !reservation.scope.terminating);
}

}  // namespace

ReservationTracker::Progress ReservationTracker::of(const Consumer& reservation, Time now) const {
  const auto* known = lookup(tracker_, key_of(reservation));
  return known != nullptr ? *known : Progress{now, {}, 0, {}, false};
}

void ReservationTracker::observe(const Ledger& ledger, const UsageIndex& pods, const EndedPods& ended_pods, Time now) {
  ByName<Progress> current;
  for (const auto& reservation : ledger.reservations) {
    auto progress = of(reservation, now);
    if (const auto* pod = pods.find(reservation.name); fulfils(pod, reservation)) {
      if (!progress.appeared) progress = {progress.noticed, now, pod->version, {}, false};
    } else if (ended_pods.contains(reservation.uid)) {
      progress.ended = true;
    }
    current.emplace(key_of(reservation), progress);
  }
  tracker_ = std::move(current);
}

std::vector<Consumer> ReservationTracker::due_for_lookup(const Ledger& ledger,
                                                         std::span<const ReservationRequest> requests, Time now) const {
  std::vector<Consumer> due;
  for (const auto& reservation : ledger.reservations) {
    const auto progress = of(reservation, now);
    if (progress.appeared || is_void(progress)) continue;
    const auto is_sibling = [&](const ReservationRequest& request) {
      return request.consumer.owner == reservation.owner;
    };
    const bool late = now - progress.missing.value_or(progress.noticed) >= timing_.late_after;
    if (now - progress.noticed >= timing_.expiry ||
        (late && !reservation.owner.empty() && std::ranges::any_of(requests, is_sibling))) {
      due.push_back(reservation);
    }
  }
  return due;
}

void ReservationTracker::looked_up(const Consumer& reservation, const LivePod* found, Time asked) {
  auto* progress = lookup(tracker_, key_of(reservation));
  if (progress == nullptr || progress->appeared) return;
  if (fulfils(found, reservation)) {
    *progress = {progress->noticed, asked, found->version, {}, false};
  } else {
    progress->missing = asked;
  }
}

/// Absence from a watch proves nothing. Only a lookup made after the expiry voids a reservation.
bool ReservationTracker::is_void(const Progress& progress) const {
  return progress.ended || (progress.missing && *progress.missing - progress.noticed >= timing_.expiry);
}

ReservationTracker::OwnerRecord ReservationTracker::record_of(const std::string& owner, const Ledger& ledger,
                                                              Time now) const {
  OwnerRecord record;
  for (const auto& reservation : ledger.reservations) {
    if (reservation.owner != owner) continue;
    const auto progress = of(reservation, now);
    if (progress.appeared) {
      ++record.appeared;
    } else if (!is_void(progress)) {
      ++record.unseen;
      if (progress.missing) ++record.missing;
    }
  }
  return record;
}

/// A controller whose creates fail after our answer retries under new names, and would soon reserve everything.
/// As in a slow start, each of its pods that appears earns it room for another.
Kind ReservationTracker::may_reserve(const ReservationRequest& request, const Ledger& ledger, Time now) const {
  if (ledger.reservations.size() >= ledger_capacity) return Kind::waiting;
  // Creating a name that is taken costs no quota, so nothing else would stop it from filling the ledger.
  const auto is_unseen_namesake = [&](const Consumer& other) {
    return other.name == request.consumer.name && !of(other, now).appeared;
  };
  if (std::ranges::count_if(ledger.reservations, is_unseen_namesake) >= name_allowance) return Kind::held_back;
  if (request.consumer.owner.empty() || request.forced) return Kind::admitted;
  const auto record = record_of(request.consumer.owner, ledger, now);
  if (record.unseen < owner_allowance + record.appeared) return Kind::admitted;
  return record.missing >= owner_allowance ? Kind::held_back : Kind::waiting;
}

Ledger ReservationTracker::tidied(const Ledger& ledger, Time now) const {
  // Every write carries the whole ledger, so a busy one lets go sooner.
  constexpr std::size_t busy = 32;
  const auto keep = ledger.reservations.size() > busy ? timing_.keep / 16 : timing_.keep;
  Ledger next{ledger.mark, {}};
  for (const auto& reservation : ledger.reservations) {
    const auto progress = of(reservation, now);
    if (is_void(progress)) continue;
    if (progress.appeared && now - *progress.appeared >= keep) {
      next.mark = std::max(next.mark, progress.version);
    } else {
      next.reservations.push_back(reservation);
    }
  }
  return next;
}

ReservationTracker::Outcome ReservationTracker::decide(const Ledger& ledger, const UsageIndex& pods,
                                                       std::span<const Quota> quotas,
                                                       std::span<const ReservationRequest> requests, Time now) const {
  // Counted before tidying: a pod that was found by name may be dropped below, and yet not be among the watched pods.
  UnseenReservations pending;
  for (const auto& reservation : ledger.reservations) {
    if (fulfils(pods.find(reservation.name), reservation) || is_void(of(reservation, now))) continue;
    pending[reservation.name].push_back(reservation);
  }

  Outcome outcome{tidied(ledger, now), {}};
  auto& reservations = outcome.ledger.reservations;
  for (const auto& request : requests) {
    auto& verdict = outcome.verdicts.emplace_back(weigh(request, quotas, pods, pending));
    if (request.dry_run || verdict.checks.empty() || includes(reservations, request.consumer)) continue;
    if (verdict.kind == Kind::exceeded && !request.forced) continue;
    if (const auto allowed = may_reserve(request, outcome.ledger, now); allowed != Kind::admitted) {
      verdict.kind = allowed;
      continue;
    }
    reservations.push_back(request.consumer);
    pending[request.consumer.name].push_back(request.consumer);
  }
  return outcome;
}

}  // namespace gpugate::quota
