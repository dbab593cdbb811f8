#include "quota/ledger/protocol.hpp"

#include <utility>

namespace gpugate::quota {
namespace {

using State = StoredLedger::State;

constexpr std::size_t most_lookups_in_a_round = 32;

}  // namespace

LedgerProtocol::Ticket LedgerProtocol::submit(ReservationRequest request) {
  waiting_.emplace(++last_ticket_, std::move(request));
  return last_ticket_;
}

LedgerProtocol::Step LedgerProtocol::next(const Watched& watched) {
  if (ending_) return end_round(std::move(*ending_));
  if (round_) return continue_round(*round_, watched);
  return begin_round(watched);
}

LedgerProtocol::Step LedgerProtocol::begin_round(const Watched& watched) {
  if (!stored_ || must_read_) return ReadLedger{};
  if (!waiting_.empty() && is_behind(watched.versions) && !std::exchange(has_awaited_watch_, true)) {
    return AwaitWatch{};
  }
  if (stored_->state == State::newer) {
    to_undo_.clear();
    EndRound end;
    const Verdict refusal{Verdict::Kind::unavailable, {}, "a later release of gpugate wrote " + name_};
    for (const auto& entry : waiting_) end.answers.emplace_back(entry.first, refusal);
    return end_round(std::move(end));
  }
  if (waiting_.empty() && stored_->version != 0 && stored_->ledger.reservations.empty() &&
      !has_gpu_limit(watched.account.quotas)) {
    to_undo_.clear();
    const DeleteLedger step{stored_->version};
    forget_ledger();
    ending_ = EndRound{};
    return step;
  }

  auto& round = round_.emplace(Round{*stored_, stored_->ledger});
  for (const auto& [ticket, request] : waiting_) {
    round.tickets.push_back(ticket);
    round.requests.push_back(request);
  }
  round.undone = to_undo_;
  std::erase_if(round.ledger.reservations, [&](const Consumer& each) { return round.undone.contains(each.review); });
  tracker_.observe(round.ledger, watched.account.pods, watched.ended_pods, watched.now);
  round.lookups = tracker_.due_for_lookup(round.ledger, round.requests, watched.now);
  round.lookups.resize(std::min(round.lookups.size(), most_lookups_in_a_round));
  return continue_round(round, watched);
}

LedgerProtocol::Step LedgerProtocol::continue_round(Round& round, const Watched& watched) {
  if (!round.lookups.empty()) {
    round.asked = watched.now;
    return GetPod{round.lookups.back().name};
  }
  if (!round.listed && needs_fresh_list(round, watched)) {
    round.grew_at = watched.account.grew_at;
    return ListPods{};
  }
  return decide(round, watched);
}

/// The pods that a namespace brings into a budget were never in its ledger, so the mark says nothing of them.
bool LedgerProtocol::may_miss_newcomers(const Watched& watched) const {
  const auto grew_at = watched.account.grew_at;
  return watched.versions.pods < (grew_at == newcomers_.listed_for ? newcomers_.newest_pod : grew_at);
}

bool LedgerProtocol::needs_fresh_list(const Round& round, const Watched& watched) const {
  if (round.read.state == State::damaged) return true;
  if (round.requests.empty()) return false;
  if (round.read.state == State::good)
    return !round.ledger.is_covered_by(watched.versions) || may_miss_newcomers(watched);
  // With no ledger there is no mark to trust the watch by. That matters only if something is to be reserved.
  return !tracker_.decide({}, watched.account.pods, watched.account.quotas, round.requests, watched.now)
              .ledger.reservations.empty();
}

LedgerProtocol::Step LedgerProtocol::decide(Round& round, const Watched& watched) {
  const auto pods = round.listed ? CountedPods(*round.listed) : watched.account.pods;
  tracker_.observe(round.ledger, pods, watched.ended_pods, watched.now);
  auto outcome = tracker_.decide(round.ledger, pods, watched.account.quotas, round.requests, watched.now);
  round.ledger = std::move(outcome.ledger);
  round.end.has_rival = own_version_ != 0 && round.read.version != own_version_;
  for (std::size_t i = 0; i < round.tickets.size(); ++i) {
    if (outcome.verdicts[i].kind == Verdict::Kind::waiting) {
      round.end.some_must_wait = true;
    } else {
      round.end.answers.emplace_back(round.tickets[i], std::move(outcome.verdicts[i]));
    }
  }
  const bool changes = round.read.state == State::missing
                           ? !round.ledger.reservations.empty()
                           : round.read.state == State::damaged || round.ledger != round.read.ledger;
  if (changes) return WriteLedger{round.ledger, round.read.version};
  forget_undone(round);
  return end_round(std::move(round.end));
}

void LedgerProtocol::forget_undone(const Round& round) {
  for (const auto& review : round.undone) to_undo_.erase(review);
}

LedgerProtocol::EndRound LedgerProtocol::end_round(EndRound end) {
  for (const auto& answer : end.answers) withdraw(answer.first);
  has_awaited_watch_ = false;
  round_.reset();
  ending_.reset();
  return end;
}

void LedgerProtocol::ledger_read(StoredLedger stored) {
  stored_ = std::move(stored);
  must_read_ = false;
}

void LedgerProtocol::pod_read(const std::optional<LivePod>& pod) {
  if (!round_) return;
  tracker_.looked_up(round_->lookups.back(), pod ? &*pod : nullptr, round_->asked);
  round_->lookups.pop_back();
}

void LedgerProtocol::pods_listed(UsageIndex pods, std::uint64_t version, std::uint64_t newest_namespace) {
  if (!round_) return;
  // A mark that is ahead of the cluster comes from before a restore.
  if (round_->read.state != State::good || !round_->ledger.is_covered_by({version, version})) {
    round_->ledger.mark = pods.newest_version();
    round_->ledger.namespace_mark = newest_namespace;
  }
  if (round_->grew_at != newcomers_.listed_for || version < newcomers_.newest_pod)
    newcomers_ = {round_->grew_at, pods.newest_version()};
  round_->listed = std::move(pods);
}

void LedgerProtocol::ledger_written(std::uint64_t version) {
  if (!round_) return;
  forget_undone(*round_);
  round_->end.write = EndRound::Write::stored;
  ending_ = std::move(round_->end);
  // After a restore, the new version can be lower than the one that it replaces.
  if (stored_ && stored_->version == round_->read.version) forget_ledger();
  own_version_ = version;
  ledger_changed({State::good, version, std::move(round_->ledger)});
}

void LedgerProtocol::write_conflicted() {
  if (round_ && stored_ && stored_->version <= round_->read.version) forget_ledger();
  ending_ = EndRound{.write = EndRound::Write::conflicted};
}

void LedgerProtocol::step_failed() {
  // A write may have landed although its answer was lost, and only a read is sure to show it.
  must_read_ = true;
  forget_ledger();
  end_round({});
}

void LedgerProtocol::ledger_changed(StoredLedger stored) {
  // A copy from before our own last write would hide what there is to undo.
  if (stored_ ? stored.version > stored_->version : stored.version >= own_version_) stored_ = std::move(stored);
}

bool LedgerProtocol::is_behind(Versions known) const { return stored_ && !stored_->ledger.is_covered_by(known); }

bool LedgerProtocol::looks_full(const ReservationRequest& request, const Watched& watched) const {
  const auto& pods = watched.account.pods;
  const auto pending = stored_ ? tracker_.unseen(stored_->ledger, pods, watched.now) : UnseenReservations();
  return weigh(request, watched.account.quotas, pods, pending).kind == Verdict::Kind::exceeded;
}

bool LedgerProtocol::needs_tidying(std::span<const Quota> quotas) const {
  if (!stored_ || !to_undo_.empty()) return true;
  if (stored_->state == State::newer || stored_->state == State::missing) return false;
  return !stored_->ledger.reservations.empty() || !has_gpu_limit(quotas);
}

}  // namespace gpugate::quota
