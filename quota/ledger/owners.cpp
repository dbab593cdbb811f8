#include "quota/ledger/owners.hpp"

namespace gpugate::quota {

void OwnerBrake::pod_appeared(const std::string& owner, Time reserved) {
  auto& record = records_[owner];
  if (reserved >= record.proven) record = {reserved, Time::min()};
}

void OwnerBrake::pod_unseen(const std::string& owner, Time reserved, Time now) {
  // Well before the expiry, since another replica may drop the reservation first.
  if (now - reserved < timing_.expiry / 2) return;
  auto& record = records_[owner];
  if (reserved > record.proven)
    record.rests_until = std::max(record.rests_until, reserved + parts_of_room * timing_.expiry);
}

void OwnerBrake::forget_the_past(Time now) {
  std::erase_if(records_, [&](const auto& entry) {
    return entry.second.rests_until < now && entry.second.proven < now - 2 * timing_.expiry;
  });
}

Verdict::Kind OwnerBrake::judge(const std::string& owner, std::span<const Unseen> unseen, std::size_t live_pods,
                                Time now) const {
  const auto* known = lookup(records_, owner);
  const auto record = known != nullptr ? *known : Record{};
  // A later pod that did appear shows that whatever stopped the earlier ones is over.
  std::size_t open = 0;
  std::size_t lost = 0;
  for (const auto& each : unseen) {
    if (each.noticed < record.proven) continue;
    ++open;
    if (each.missing && *each.missing - each.noticed >= timing_.patience) ++lost;
  }
  if (now < record.rests_until || lost >= owner_allowance) return Verdict::Kind::held_back;
  // Controllers start slowly too: each batch is one pod larger than all before it.
  return open < owner_allowance + live_pods ? Verdict::Kind::admitted : Verdict::Kind::waiting;
}

bool leaves_ample_room(const Verdict& verdict, const Ledger& ledger) {
  return ledger.load() < ledger_capacity / parts_of_room &&
         std::ranges::all_of(
             verdict.checks,
             [](const LimitCheck& check) {
               return (check.reserved + check.requested) * parts_of_room <= check.left() + check.reserved;
             });
}

}  // namespace gpugate::quota
