#include "ledger_simulation.hpp"

#include <utility>

namespace gpugate::quota {
namespace {

using namespace std::chrono_literals;

constexpr const char* budget_key = "budget.uid";
constexpr const char* late_namespace = "c";

template <class Range>
auto pick(Range& range, unsigned dice) {
  return std::next(range.begin(), static_cast<std::ptrdiff_t>(dice % range.size()));
}

}  // namespace

Simulation::Simulation(Rules rules)
    : rules_(rules),
      keys_(rules.has_budget ? std::vector<std::string>{"a", "b", budget_key, budget_key}
                             : std::vector<std::string>{"a"}),
      quota_{test::memory_quota(rules.has_budget ? 7 : limit)} {
  add_namespace("a");
  if (rules.has_budget) add_namespace("b");
  for (auto& replica : replicas_) restart(replica);
}

void Simulation::step(unsigned dice) {
  auto& replica = *pick(replicas_, dice / 32);
  const auto& key = *pick(keys_, dice / 128);
  const unsigned detail = dice / 512;
  const unsigned event = dice % 32;
  // With more ledgers, a review takes more steps.
  const bool is_eventful = !rules_.has_budget || detail % 3 == 1;
  // The last replica's watches are chronically late.
  const bool is_prompt = &replica != &replicas_.back();
  if (event < 16 || !is_eventful) {
    advance(replica, key, detail % 24 == 0);
  } else if (event < 19) {
    submit_some(replica, detail / 3);
  } else if (event < 23) {
    finish_create(detail / 3);
  } else if (event < 26) {
    if (is_prompt || detail % 8 == 0) deliver_pods(replica, 1 + (detail / 3 % 6));
    if (is_prompt || detail % 64 == 0) deliver_namespaces(replica);
  } else if (event < 27) {
    const auto& versions = ledgers_[key];
    if (!versions.empty())
      replica.reconcilers[key].protocol.ledger_changed(
          versions[versions.size() - 1 - (detail / 3 % 3 % versions.size())]);
  } else if (event < 30) {
    pass(detail / 3 % 30 == 0 ? 61s : 1100ms);
  } else if (event == 30 && detail / 3 % 3 == 0) {
    delete_pod(detail / 9);
  } else if (event == 31 && detail / 3 % 6 == 0) {
    restart(replica);
  } else if (event == 31 && rules_.has_budget && !namespaces_.contains(late_namespace)) {
    add_namespace(late_namespace);
  }
}

std::int64_t Simulation::used() const {
  Amount sum;
  for (const auto& entry : pods_) sum += entry.second.used(budget_.front(), budget_.front().limits.front());
  return sum.value();
}

bool Simulation::has_overshot() const {
  const auto& own = quota_.front().limits.front();
  return used() > limit || std::ranges::any_of(pods_, [&](const auto& entry) {
           return entry.first != late_namespace && entry.second.used(quota_.front(), own) > own.hard;
         });
}

bool Simulation::strands_nothing() {
  for (auto& replica : replicas_) run_rounds(replica);
  return std::ranges::none_of(keys_, [&](const std::string& key) {
    return std::ranges::any_of(stored(key).ledger.reservations, [&](const Consumer& reservation) {
      return std::ranges::any_of(replicas_,
                                 [&](const Replica& each) { return each.refused.contains(reservation.review); });
    });
  });
}

bool Simulation::all_room_comes_back() {
  while (!pods_.empty()) delete_pod(0);
  auto& replica = replicas_.front();
  restart(replica);
  for (int i = 0; i < 3; ++i) {
    pass(61s);
    run_rounds(replica);
  }
  if (std::ranges::any_of(keys_, [&](const std::string& key) { return !stored(key).ledger.reservations.empty(); }))
    return false;
  // They have no owner, since one whose pods have failed must still keep off scarce room.
  const auto own = quota_.front().limits.front().hard.value();
  submit(replica, "a", test::consumer("last", "last", own));
  if (rules_.has_budget) submit(replica, "b", test::consumer("rest", "rest", limit - own));
  run_rounds(replica);
  return creates_.size() == (rules_.has_budget ? 2 : 1);
}

void Simulation::add_namespace(const std::string& name) {
  history_.push_back({name, std::nullopt});
  namespaces_[name] = history_.size();
}

Account Simulation::account(const Replica& replica, const std::string& key) const {
  if (key == budget_key) return {budget_, {replica.namespaces, replica.pods}, "uid"};
  return {key == late_namespace ? std::span<const Quota>() : quota_, CountedPods(replica.pods.at(key))};
}

Watched Simulation::watched(const Replica& replica, const std::string& key) const {
  constexpr auto latest = std::numeric_limits<std::uint64_t>::max();
  const Versions claimed{rules_.pod_watch_lies ? latest : replica.position.pods,
                         rules_.namespace_watch_lies ? latest : replica.position.namespaces};
  return {account(replica, key), replica.ended_pods, claimed, now_};
}

void Simulation::submit(Replica& replica, const std::string& name_space, const Consumer& pod) {
  // It is looked up.
  if (!includes(replica.namespaces, name_space)) replica.namespaces.push_back(name_space);
  std::vector accounts{account(replica, name_space)};
  if (rules_.has_budget) accounts.push_back(account(replica, budget_key));
  Review review{{name_space, pod, now_},
                {{pod, {}}, {name_space, namespaces_.at(name_space), "review-" + pod.uid}, accounts}};
  review.transaction.try_first([&](const Transaction::Part& part) {
    return replica.reconcilers[part.ledger].protocol.looks_full(part.request, watched(replica, part.ledger));
  });
  if (!go_on(replica, review)) replica.reviews.push_back(std::move(review));
}

void Simulation::submit_some(Replica& replica, unsigned detail) {
  const auto name_space = pick(namespaces_, detail / 32)->first;
  // Now and then, enough of one name to be merged.
  for (int i = 0; detail % 32 == 0 && i <= name_allowance; ++i)
    submit(replica, name_space, test::consumer(std::to_string(++uids_), "reused", 2));
  const auto uid = std::to_string(++uids_);
  submit(replica, name_space,
         test::consumer(uid, uids_ % 5 == 0 ? "reused" : uid, 1 + (detail % 4),
                        uids_ % 3 == 0 ? "owner-" + name_space : ""));
}

bool Simulation::go_on(Replica& replica, Review& review) {
  if (const auto* part = review.transaction.next()) {
    review.ticket = replica.reconcilers[part->ledger].protocol.submit(part->request);
    return false;
  }
  if (review.transaction.verdict().kind == Verdict::Kind::admitted) {
    creates_.push_back(review.create);
    return true;
  }
  replica.refused.insert("review-" + review.create.pod.uid);
  for (const auto& part : rules_.undoes ? review.transaction.to_undo() : std::span<const Transaction::Part>()) {
    replica.reconcilers[part.ledger].protocol.undo(part.request.consumer.review);
    ++times_undone_;
  }
  return true;
}

/// The replica's call reaches the API server, or else its answer comes back and the next call is sent.
void Simulation::advance(Replica& replica, const std::string& key, bool is_lost) {
  auto& [protocol, sent, answer] = replica.reconcilers[key];
  if (const auto step = std::exchange(sent, std::nullopt)) {
    answer = serve(key, *step);
    return;
  }
  if (const auto arrived = std::exchange(answer, nullptr)) is_lost ? protocol.step_failed() : arrived(protocol);
  auto step = protocol.next(watched(replica, key));
  steps_taken_.insert(step.index());
  const auto* end = std::get_if<Protocol::EndRound>(&step);
  if (end == nullptr) {
    sent = std::move(step);
    return;
  }
  for (const auto& answered : end->answers) {
    replica.reviews.remove_if([&](Review& review) {
      if (review.ticket != answered.first || review.transaction.next()->ledger != key) return false;
      review.transaction.answered(answered.second);
      return go_on(replica, review);
    });
  }
}

void Simulation::run_rounds(Replica& replica) {
  for (int i = 0; i < 100; ++i) {
    for (const auto& key : keys_) advance(replica, key, false);
  }
}

StoredLedger Simulation::stored(const std::string& key) const {
  const auto* versions = lookup(ledgers_, key);
  return versions == nullptr || versions->empty() ? StoredLedger{} : versions->back();
}

/// The limits never go, so nothing is deleted.
Simulation::Answer Simulation::serve(const std::string& key, const Protocol::Step& step) {
  if (std::holds_alternative<Protocol::ReadLedger>(step))
    return [copy = stored(key)](Protocol& protocol) { protocol.ledger_read(copy); };
  if (std::holds_alternative<Protocol::ListPods>(step)) return list(key);
  if (const auto* get = std::get_if<Protocol::GetPod>(&step)) {
    const auto* pod = CountedPods({}, pods_).find(key == budget_key ? get->name : qualified_name(key, get->name));
    return
        [copy = pod != nullptr ? std::optional(*pod) : std::nullopt](Protocol& protocol) { protocol.pod_read(copy); };
  }
  const auto* write = std::get_if<Protocol::WriteLedger>(&step);
  if (write == nullptr) return nullptr;
  if (write->version != stored(key).version) return &Protocol::write_conflicted;
  auto& versions = ledgers_[key];
  versions.push_back({StoredLedger::State::good, versions.size() + 1, write->ledger});
  return [version = versions.size()](Protocol& protocol) { protocol.ledger_written(version); };
}

Simulation::Answer Simulation::list(const std::string& key) const {
  UsageIndex listed;
  for (const auto& [name_space, index] : pods_) {
    for (auto [name, pod] : index.pods()) {
      if (key == budget_key) pod.consumer.name = qualified_name(name_space, name);
      if (key == budget_key || key == name_space) listed.put(pod);
    }
  }
  const auto newest_namespace = key == budget_key ? namespaces_.rbegin()->second : 0;
  return [listed, version = history_.size(), newest_namespace](Protocol& protocol) {
    protocol.pods_listed(listed, version, newest_namespace);
  };
}

/// One in five fails after it was admitted, and so does one whose name is taken.
void Simulation::finish_create(unsigned detail) {
  if (creates_.empty()) return;
  const auto chosen = pick(creates_, detail);
  if (detail % 5 != 4 && CountedPods({}, pods_).find(qualified_name(chosen->name_space, chosen->pod.name)) == nullptr) {
    const LivePod pod{chosen->pod, history_.size() + 1};
    history_.push_back({chosen->name_space, pod});
    pods_[chosen->name_space].put(pod);
  }
  creates_.erase(chosen);
}

void Simulation::delete_pod(unsigned detail) {
  if (pods_.empty()) return;
  const auto name_space = pick(pods_, detail);
  const auto pod = pick(name_space->second.pods(), detail / 3)->second;
  history_.push_back({name_space->first, pod, true});
  name_space->second.erase(pod.consumer.name);
  if (name_space->second.pods().empty()) pods_.erase(name_space);
}

void Simulation::deliver_pods(Replica& replica, std::size_t events) {
  for (; events > 0 && replica.position.pods < history_.size(); --events) {
    const auto& [name_space, pod, deleted] = history_[replica.position.pods++];
    if (!pod) continue;
    replica.pods[name_space].put(*pod);
    if (!deleted) continue;
    replica.pods[name_space].erase(pod->consumer.name);
    replica.ended_pods.add(pod->consumer.uid);
  }
}

void Simulation::deliver_namespaces(Replica& replica) {
  replica.namespaces.clear();
  for (const auto& entry : namespaces_) replica.namespaces.push_back(entry.first);
  replica.position.namespaces = history_.size();
}

void Simulation::restart(Replica& replica) {
  replica = {};
  replica.pods = {{"a", {}}, {"b", {}}, {late_namespace, {}}};
  deliver_namespaces(replica);
  deliver_pods(replica, history_.size());
}

/// The API server gives up on a create after 34 s.
void Simulation::pass(Duration time) {
  now_ += time;
  const auto is_over = [&](const Create& create) { return now_ - create.began > 34s; };
  std::erase_if(creates_, is_over);
  for (auto& replica : replicas_) {
    replica.reviews.remove_if([&](Review& review) {
      if (!is_over(review.create)) return false;
      replica.reconcilers[review.transaction.next()->ledger].protocol.withdraw(review.ticket);
      review.transaction.answered({Verdict::Kind::unavailable, {}, "too late"});
      return go_on(replica, review);
    });
  }
}

}  // namespace gpugate::quota
