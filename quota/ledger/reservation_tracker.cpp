#include "quota/ledger/reservation_tracker.hpp"

namespace gpugate::quota {
namespace {

using Kind = Verdict::Kind;

/// A reservation with such a uid stands for several creates of one name. No pod has it, so only the expiry ends it.
constexpr std::string_view merged_prefix = "any-";

/// A pod that gains a deadline is reserved again, for its new scope. Each attempt at that has an owner of its own.
std::string key_of(const Consumer& reservation) {
  return reservation.uid + (reservation.scope.terminating ? "+" + reservation.owner : "") + reservation.review;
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

void ReservationTracker::observe(const Ledger& ledger, const CountedPods& pods, const EndedPods& ended_pods, Time now) {
  ByName<Progress> current;
  for (const auto& reservation : ledger.reservations) {
    auto progress = of(reservation, now);
    if (const auto* pod = pods.find(reservation.name); fulfils(pod, reservation)) {
      if (!progress.appeared) note_appearance(reservation, progress, pod->version, now);
    } else if (ended_pods.contains(reservation.uid)) {
      progress.ended = true;
      if (!reservation.owner.empty()) owners_.pod_appeared(reservation.owner, progress.noticed);
    } else if (pod == nullptr && !progress.appeared && !reservation.owner.empty()) {
      owners_.pod_unseen(reservation.owner, progress.noticed, now);
    }
    current.emplace(key_of(reservation), progress);
  }
  tracker_ = std::move(current);
  owners_.forget_the_past(now);
}

void ReservationTracker::note_appearance(const Consumer& reservation, Progress& progress, std::uint64_t version,
                                         Time now) {
  progress = {progress.noticed, now, version, {}, false};
  if (!reservation.owner.empty()) owners_.pod_appeared(reservation.owner, progress.noticed);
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
  // Any pod of that name may be one that a merged reservation stood for, and the mark must then cover it.
  if (fulfils(found, reservation) || (found != nullptr && reservation.uid.starts_with(merged_prefix))) {
    note_appearance(reservation, *progress, found->version, asked);
  } else {
    progress->missing = asked;
  }
}

/// Absence from a watch proves nothing. Only a lookup made after the expiry voids a reservation.
bool ReservationTracker::is_void(const Progress& progress) const {
  return progress.ended || (progress.missing && *progress.missing - progress.noticed >= timing_.expiry);
}

Kind ReservationTracker::judge_owner(const Consumer& pod, const Ledger& ledger, const CountedPods& pods,
                                     Time now) const {
  std::vector<OwnerBrake::Unseen> earlier;
  for (const auto& reservation : ledger.reservations) {
    if (reservation.owner != pod.owner || pods.find(reservation.name) != nullptr) continue;
    if (const auto progress = of(reservation, now); !progress.appeared)
      earlier.push_back({progress.noticed, progress.missing});
  }
  return owners_.judge(pod.owner, earlier, pods.siblings_of(pod), now);
}

Kind ReservationTracker::reserve(Consumer reservation, Ledger& ledger, Time now) const {
  if (ledger.load() >= ledger_capacity) return Kind::waiting;
  const auto is_unseen_namesake = [&](const Consumer& other) {
    return other.name == reservation.name && !of(other, now).appeared;
  };
  // Creating a name that is taken costs no quota, so nothing else would stop it from filling the ledger.
  if (std::ranges::count_if(ledger.reservations, is_unseen_namesake) >= name_allowance) {
    const auto merged = std::erase_if(ledger.reservations, [&](const Consumer& other) {
      return is_unseen_namesake(other) && other.scope == reservation.scope && other.usage == reservation.usage;
    });
    if (merged == 0) return Kind::held_back;
    reservation.uid = std::string(merged_prefix) + key_of(reservation);
    reservation.owner.clear();
    reservation.review.clear();
  }
  ledger.reservations.push_back(std::move(reservation));
  return Kind::admitted;
}

UnseenReservations ReservationTracker::unseen(const Ledger& ledger, const CountedPods& pods, Time now) const {
  UnseenReservations pending;
  for (const auto& reservation : ledger.reservations) {
    if (fulfils(pods.find(reservation.name), reservation) || is_void(of(reservation, now))) continue;
    pending[reservation.name].push_back(reservation);
  }
  return pending;
}

Ledger ReservationTracker::tidied(const Ledger& ledger, Time now) const {
  // Every write carries the whole ledger, so a busy one lets go sooner.
  constexpr std::size_t busy = 32;
  const auto keep = ledger.reservations.size() > busy ? timing_.keep / 16 : timing_.keep;
  Ledger next{ledger.mark, {}, ledger.namespace_mark};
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

ReservationTracker::Outcome ReservationTracker::decide(const Ledger& ledger, const CountedPods& pods,
                                                       std::span<const Quota> quotas,
                                                       std::span<const ReservationRequest> requests, Time now) const {
  // Counted before tidying: a pod that was found by name may be dropped below, and yet not be among the watched pods.
  auto pending = unseen(ledger, pods, now);
  Outcome outcome{tidied(ledger, now), {}};
  const auto& reservations = outcome.ledger.reservations;
  for (const auto& request : requests) {
    auto& verdict = outcome.verdicts.emplace_back(weigh(request, quotas, pods, pending));
    const bool is_reserved = includes(reservations, request.consumer);
    // This very review's write landed, though its answer was lost. A refusal now would strand the reservation.
    if (is_reserved && !request.consumer.review.empty() && !request.forced) verdict.kind = Kind::admitted;
    if (request.dry_run || verdict.checks.empty() || is_reserved) continue;
    if (verdict.kind == Kind::exceeded && !request.forced) continue;
    auto reservation = request.consumer;
    // A create whose name is taken is likely to fail, and says nothing of its owner.
    if (!request.was && pods.find(reservation.name) != nullptr) reservation.owner.clear();
    const bool is_braked = !reservation.owner.empty() && !request.forced && !leaves_ample_room(verdict, outcome.ledger);
    auto allowed = is_braked ? judge_owner(reservation, outcome.ledger, pods, now) : Kind::admitted;
    if (allowed == Kind::admitted) allowed = reserve(std::move(reservation), outcome.ledger, now);
    if (allowed != Kind::admitted) {
      verdict.kind = allowed;
      continue;
    }
    pending[request.consumer.name].push_back(request.consumer);
    outcome.ledger.namespace_mark = std::max(outcome.ledger.namespace_mark, request.namespace_version);
  }
  return outcome;
}

}  // namespace gpugate::quota
