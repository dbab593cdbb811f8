#include "catch.hpp"
#include "ledger_support.hpp"

namespace gpugate::quota {
namespace {

using namespace std::chrono_literals;
using test::holder;
using enum Verdict::Kind;

/// One replica whose writes all succeed, under a limit of 1000 MiB.
struct Replica {
  Ledger ledger;
  Book book;
  Departures departures;
  Sightings sightings{Timing{}};
  std::vector<Quota> quotas{test::memory_quota(1000)};
  Time now;

  std::vector<Verdict> round(const std::vector<Claim>& claims = {}) {
    sightings.observe(ledger, book, departures, now);
    auto decided = sightings.decide(ledger, book, quotas, claims, now);
    ledger = decided.ledger;
    sightings.observe(ledger, book, departures, now);
    return decided.verdicts;
  }
  Verdict::Kind ask(const Holder& pod) { return round({{pod, {}}}).front().kind; }
  void find_nothing(const std::vector<Claim>& claims = {}) {
    for (const auto& due : sightings.due_for_lookup(ledger, claims, now)) sightings.looked_up(due, nullptr, now);
  }
};

}  // namespace

TEST_CASE_METHOD(Replica, "claims in one round see each other") {
  const auto verdicts = round({{holder("1", "a", 600), {}}, {holder("2", "b", 600), {}}, {holder("3", "c", 400), {}}});
  CHECK(verdicts[0].kind == admitted);
  CHECK(verdicts[1].kind == exceeded);
  CHECK(verdicts[1].standings.front().reserved == Amount(600));
  CHECK(verdicts[2].kind == admitted);
  CHECK(ledger.reservations == std::vector{holder("1", "a", 600), holder("3", "c", 400)});
}

TEST_CASE_METHOD(Replica, "a UID is reserved once, and a name counts once at its largest") {
  CHECK(ask(holder("1", "a", 600)) == admitted);
  CHECK(ask(holder("1", "a", 600)) == admitted);
  CHECK(ledger.reservations.size() == 1);
  CHECK(ask(holder("2", "a", 700)) == admitted);
  CHECK(ask(holder("3", "b", 301)) == exceeded);
  CHECK(ask(holder("4", "b", 300)) == admitted);
}

TEST_CASE_METHOD(Replica, "a dry run reserves nothing, and warn mode reserves whatever it is") {
  round({{holder("1", "a", 600), {}, true}});
  CHECK(ledger.reservations.empty());
  CHECK(round({{holder("2", "b", 5000), {}, false, true}}).front().kind == exceeded);
  CHECK(ledger.reservations.size() == 1);
}

TEST_CASE_METHOD(Replica, "a pod that was seen is dropped a little later, and the mark rises to it") {
  ask(holder("1", "a", 600));
  book.put({holder("1", "a", 600), 42});
  CHECK(round({{holder("2", "b", 1), {}, true}}).front().standings.front().used == Amount(600));
  CHECK(ledger.reservations.size() == 1);
  now += 2s;
  round();
  CHECK(ledger == Ledger{42, {}});
}

TEST_CASE_METHOD(Replica, "a pod that was seen to end is free at once") {
  ask(holder("1", "a", 1000));
  departures.add("1");
  CHECK(ask(holder("2", "b", 1000)) == admitted);
}

TEST_CASE_METHOD(Replica, "a pod that never appears needs both the expiry and a lookup to go") {
  ask(holder("1", "a", 1000));
  now += 59s;
  CHECK(sightings.due_for_lookup(ledger, {}, now).empty());
  now += 1s;
  CHECK(ask(holder("2", "b", 1)) == exceeded);
  find_nothing();
  CHECK(ask(holder("2", "b", 1000)) == admitted);
}

TEST_CASE_METHOD(Replica, "a pod that only a lookup found counts in the round that drops it") {
  const LivePod pod{holder("1", "a", 1000), 42};
  ask(pod.holder);
  sightings.looked_up(pod.holder, &pod, now += 60s);
  now += 2s;
  CHECK(ask(holder("2", "b", 1)) == exceeded);
  CHECK(ledger == Ledger{42, {}});
}

TEST_CASE_METHOD(Replica, "an owner whose pods do not appear waits, and is then held back") {
  for (const auto* uid : {"1", "2", "3"}) CHECK(ask(holder(uid, uid, 100, "owner")) == admitted);
  const auto fourth = holder("4", "4", 100, "owner");
  CHECK(ask(fourth) == waiting);
  CHECK(ask(holder("5", "5", 100, "another owner")) == admitted);
  now += 1s;
  find_nothing({{fourth, {}}});
  CHECK(ask(fourth) == held_back);
  book.put({holder("1", "1", 100), 7});
  CHECK(ask(fourth) == admitted);
}

TEST_CASE_METHOD(Replica, "creates of a name that is taken cannot fill the ledger") {
  for (int i = 0; i < 16; ++i) CHECK(ask(holder(std::to_string(i), "taken", 100)) == admitted);
  CHECK(ask(holder("16", "taken", 100)) == held_back);
  CHECK(ask(holder("17", "other", 900)) == admitted);
}

TEST_CASE_METHOD(Replica, "a retried move to another scope outlives the first attempt's reservation") {
  auto pod = holder("1", "a", 600, "first attempt");
  pod.scope.terminating = true;
  ask(pod);
  now += 60s;
  find_nothing();
  pod.owner = "second attempt";
  ask(pod);
  round();
  CHECK(ledger.reservations == std::vector{pod});
}

TEST_CASE_METHOD(Replica, "a pod that gains a deadline is reserved in its new scope until it is seen there") {
  quotas.front().scopes = {{"Terminating", devices::Requirement::Operator::exists, {}}};
  book.put({holder("1", "a", 600), 1});
  book.put({holder("2", "b", 600), 2});
  const auto move = [&](Holder pod) {
    pod.scope.terminating = true;
    return round({{pod, ScopeFacts{}}}).front().kind;
  };
  CHECK(move(holder("1", "a", 600)) == admitted);
  now += 10s;
  CHECK(move(holder("2", "b", 600)) == exceeded);
  CHECK(ledger.reservations.size() == 1);
}

}  // namespace gpugate::quota
