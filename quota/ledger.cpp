#include "quota/ledger.hpp"

namespace gpugate::quota {
namespace {

using Kind = Verdict::Kind;

/// A pod that gains a deadline is reserved again, for its new scope. Each attempt at that has an owner of its own.
std::string key_of(const Holder& reservation) {
  return reservation.uid + (reservation.scope.terminating ? "+" + reservation.owner : "");
}

bool fulfils(const LivePod* pod, const Holder& reservation) {
  return pod != nullptr && pod->holder.uid == reservation.uid &&
         (pod->holder.scope.terminating || !reservation.scope.terminating);
}

}  // namespace

Sightings::Sighting Sightings::of(const Holder& reservation, Time now) const {
  const auto* known = lookup(sightings_, key_of(reservation));
  return known != nullptr ? *known : Sighting{now, {}, 0, {}, false};
}

void Sightings::observe(const Ledger& ledger, const Book& book, const Departures& departures, Time now) {
  ByName<Sighting> current;
  for (const auto& reservation : ledger.reservations) {
    auto sighting = of(reservation, now);
    if (const auto* pod = book.find(reservation.name); fulfils(pod, reservation)) {
      if (!sighting.appeared) sighting = {sighting.noticed, now, pod->version, {}, false};
    } else if (departures.contains(reservation.uid)) {
      sighting.ended = true;
    }
    current.emplace(key_of(reservation), sighting);
  }
  sightings_ = std::move(current);
}

std::vector<Holder> Sightings::due_for_lookup(const Ledger& ledger, std::span<const Claim> claims, Time now) const {
  std::vector<Holder> due;
  for (const auto& reservation : ledger.reservations) {
    const auto sighting = of(reservation, now);
    if (sighting.appeared || is_void(sighting)) continue;
    const auto is_sibling = [&](const Claim& claim) { return claim.holder.owner == reservation.owner; };
    const bool late = now - sighting.missing.value_or(sighting.noticed) >= timing_.patience;
    if (now - sighting.noticed >= timing_.expiry ||
        (late && !reservation.owner.empty() && std::ranges::any_of(claims, is_sibling))) {
      due.push_back(reservation);
    }
  }
  return due;
}

void Sightings::looked_up(const Holder& reservation, const LivePod* found, Time asked) {
  auto* sighting = lookup(sightings_, key_of(reservation));
  if (sighting == nullptr || sighting->appeared) return;
  if (fulfils(found, reservation)) {
    *sighting = {sighting->noticed, asked, found->version, {}, false};
  } else {
    sighting->missing = asked;
  }
}

/// Absence from a watch proves nothing. Only a lookup made after the expiry voids a reservation.
bool Sightings::is_void(const Sighting& sighting) const {
  return sighting.ended || (sighting.missing && *sighting.missing - sighting.noticed >= timing_.expiry);
}

Sightings::OwnerRecord Sightings::record_of(const std::string& owner, const Ledger& ledger, Time now) const {
  OwnerRecord record;
  for (const auto& reservation : ledger.reservations) {
    if (reservation.owner != owner) continue;
    const auto sighting = of(reservation, now);
    if (sighting.appeared) {
      ++record.appeared;
    } else if (!is_void(sighting)) {
      ++record.unseen;
      if (sighting.missing) ++record.missing;
    }
  }
  return record;
}

/// A controller whose creates fail after our answer retries under new names, and would soon reserve everything.
/// As in a slow start, each of its pods that appears earns it room for another.
Kind Sightings::may_reserve(const Claim& claim, const Ledger& ledger, Time now) const {
  if (ledger.reservations.size() >= ledger_capacity) return Kind::waiting;
  // Creating a name that is taken costs no quota, so nothing else would stop it from filling the ledger.
  const auto is_unseen_namesake = [&](const Holder& other) {
    return other.name == claim.holder.name && !of(other, now).appeared;
  };
  if (std::ranges::count_if(ledger.reservations, is_unseen_namesake) >= name_allowance) return Kind::held_back;
  if (claim.holder.owner.empty() || claim.forced) return Kind::admitted;
  const auto record = record_of(claim.holder.owner, ledger, now);
  if (record.unseen < owner_allowance + record.appeared) return Kind::admitted;
  return record.missing >= owner_allowance ? Kind::held_back : Kind::waiting;
}

Ledger Sightings::tidied(const Ledger& ledger, Time now) const {
  // Every write carries the whole ledger, so a busy one lets go sooner.
  constexpr std::size_t busy = 32;
  const auto keep = ledger.reservations.size() > busy ? timing_.keep / 16 : timing_.keep;
  Ledger next{ledger.mark, {}};
  for (const auto& reservation : ledger.reservations) {
    const auto sighting = of(reservation, now);
    if (is_void(sighting)) continue;
    if (sighting.appeared && now - *sighting.appeared >= keep) {
      next.mark = std::max(next.mark, sighting.version);
    } else {
      next.reservations.push_back(reservation);
    }
  }
  return next;
}

Sightings::Round Sightings::decide(const Ledger& ledger, const Book& book, std::span<const Quota> quotas,
                                   std::span<const Claim> claims, Time now) const {
  // Counted before tidying: a pod that was found by name may be dropped below, and yet not be in the book.
  Pending pending;
  for (const auto& reservation : ledger.reservations) {
    if (fulfils(book.find(reservation.name), reservation) || is_void(of(reservation, now))) continue;
    pending[reservation.name].push_back(reservation);
  }

  Round round{tidied(ledger, now), {}};
  auto& reservations = round.ledger.reservations;
  for (const auto& claim : claims) {
    auto& verdict = round.verdicts.emplace_back(weigh(claim, quotas, book, pending));
    if (claim.dry_run || verdict.standings.empty() || includes(reservations, claim.holder)) continue;
    if (verdict.kind == Kind::exceeded && !claim.forced) continue;
    if (const auto allowed = may_reserve(claim, round.ledger, now); allowed != Kind::admitted) {
      verdict.kind = allowed;
      continue;
    }
    reservations.push_back(claim.holder);
    pending[claim.holder.name].push_back(claim.holder);
  }
  return round;
}

}  // namespace gpugate::quota
