#pragma once

#include <map>
#include <span>

#include "quota/account.hpp"

namespace gpugate::quota {

/// A request for room.
struct ReservationRequest {
  Consumer consumer;
  std::optional<ScopeFacts> was;  // of a live pod that is moving to another scope
  bool dry_run = false;
  bool forced = false;                  // in warn mode, or by an exemption, it is reserved even if it does not fit
  std::uint64_t namespace_version = 0;  // for a budget: a watch that has reached it knows this namespace's labels

  /// What it adds under one limit.
  [[nodiscard]] Amount adds(const Quota& quota, const Limit& limit) const;
};

/// How a request stands against one limit that it adds to.
struct LimitCheck {
  std::string quota;
  Limit limit;
  Amount requested;
  Amount used;      // by all other pods, reserved ones included
  Amount reserved;  // the part of that whose pods have not been seen
  std::string_view noun = "quota";

  [[nodiscard]] bool exceeded() const { return used + requested > limit.hard; }
  [[nodiscard]] Amount left() const { return limit.hard - used; }
  [[nodiscard]] bool is_of_same_limit(const LimitCheck& other) const {
    return noun == other.noun && quota == other.quota && limit.key == other.limit.key;
  }
};

struct Verdict {
  enum class Kind : std::uint8_t {
    admitted,
    exceeded,
    waiting,      // for its owner's earlier pods to appear; never a final answer
    held_back,    // they have not
    unavailable,  // the ledger could not be used in time
  };

  Kind kind = Kind::admitted;
  std::vector<LimitCheck> checks;
  std::string error;  // why it is unavailable

  /// Takes in another account's verdict. An exceeded limit says most, and otherwise the first trouble stands.
  void join(Verdict other);
};

/// Reservations whose pods have not been seen, by pod name.
using UnseenReservations = std::map<std::string, std::vector<Consumer>, std::less<>>;

bool is_limited(const ReservationRequest& request, std::span<const Account> accounts);

/// Holds a request against every quota. Only one pod can have a name at a time, so a name counts once, at its largest.
Verdict weigh(const ReservationRequest& request, std::span<const Quota> quotas, const CountedPods& pods,
              const UnseenReservations& pending = {});

/// The same over all of a namespace's accounts, with no reservations.
Verdict weigh(const ReservationRequest& request, std::string_view name_space, std::span<const Account> accounts);

}  // namespace gpugate::quota
