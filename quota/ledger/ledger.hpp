#pragma once

#include <chrono>

#include "quota/verdict.hpp"

// What replicas share of one account. docs/quotas.md gives the rules, and why they are safe.
namespace gpugate::quota {

using Time = std::chrono::steady_clock::time_point;
using Duration = std::chrono::steady_clock::duration;

struct Timing {
  Duration keep = std::chrono::seconds(2);        // a reservation whose pod has been seen
  Duration expiry = std::chrono::seconds(60);     // one whose pod has not
  Duration late_after = std::chrono::seconds(1);  // before asking why an owner's pods are late
  Duration patience = std::chrono::seconds(5);    // before taking them for lost, since other webhooks can be slow
};

/// Unseen pods that one owner may hold when room is scarce, beyond one for each pod that it has.
inline constexpr std::size_t owner_allowance = 3;
/// Room is ample while unseen pods hold no more than one part in this many of it. An owner whose pods never come may
/// likewise hold scarce room for one part of the time.
inline constexpr int parts_of_room = 3;
/// Reservations of unseen pods that may have one name.
inline constexpr std::ptrdiff_t name_allowance = 16;
/// This many plain reservations stay within a ConfigMap's 1 MiB, however long their names. See `Ledger::load`.
inline constexpr std::size_t ledger_capacity = 1200;

/// How far a replica's knowledge reaches, in resourceVersions.
struct Versions {
  std::uint64_t pods = 0;
  std::uint64_t namespaces = 0;
};

struct Ledger {
  /// Every pod that was admitted and is no longer reserved here is known to a watch that has reached this version.
  std::uint64_t mark = 0;
  std::vector<Consumer> reservations;
  /// For a budget: so is every namespace that such a pod is in, to a watch of namespaces.
  std::uint64_t namespace_mark = 0;

  /// Whether what is known up to these versions, with the reservations, is all there is.
  [[nodiscard]] bool is_covered_by(Versions known) const {
    return known.pods >= mark && known.namespaces >= namespace_mark;
  }
  /// How much of `ledger_capacity` it takes. A reservation with models or a review counts as several.
  [[nodiscard]] std::size_t load() const;
  bool operator==(const Ledger&) const = default;
};

/// Whether it has something that format 1 has no place for.
bool is_extended(const Consumer& reservation);

/// A ledger goes by its namespace's name, or by this and its budget's uid. No namespace has a dot in its name.
inline constexpr std::string_view budget_key_prefix = "budget.";

/// A ledger as it was read from the API server.
struct StoredLedger {
  enum class State : std::uint8_t {
    missing,
    good,
    damaged,  // it is started afresh, like a missing one
    newer,    // a later release wrote it, so it must be left alone
  };

  State state = State::missing;
  std::uint64_t version = 0;  // of the ConfigMap
  Ledger ledger;
};

}  // namespace gpugate::quota
