#include "catch.hpp"
#include "ledger_support.hpp"
#include "quota/ledger/reservation_tracker.hpp"

namespace gpugate::quota {
namespace {

using namespace std::chrono_literals;
using test::consumer;
using enum Verdict::Kind;

/// One replica whose writes all succeed, under a limit of 1000 MiB.
struct Replica {
  Ledger ledger;
  UsageIndex pods;
  EndedPods ended_pods;
  ReservationTracker tracker{Timing{}};
  std::vector<Quota> quotas{test::memory_quota(1000)};
  Time now;

  std::vector<Verdict> round(const std::vector<ReservationRequest>& requests = {}) {
    tracker.observe(ledger, CountedPods(pods), ended_pods, now);
    auto decided = tracker.decide(ledger, CountedPods(pods), quotas, requests, now);
    ledger = decided.ledger;
    tracker.observe(ledger, CountedPods(pods), ended_pods, now);
    return decided.verdicts;
  }
  Verdict::Kind ask(const Consumer& pod) { return round({{pod, {}}}).front().kind; }
  void find_nothing(const std::vector<ReservationRequest>& requests = {}) {
    for (const auto& due : tracker.due_for_lookup(ledger, requests, now)) tracker.looked_up(due, nullptr, now);
  }
};

}  // namespace

TEST_CASE_METHOD(Replica, "requests in one round see each other") {
  const auto verdicts =
      round({{consumer("1", "a", 600), {}}, {consumer("2", "b", 600), {}}, {consumer("3", "c", 400), {}}});
  CHECK(verdicts[0].kind == admitted);
  CHECK(verdicts[1].kind == exceeded);
  CHECK(verdicts[1].checks.front().reserved == Amount(600));
  CHECK(verdicts[2].kind == admitted);
  CHECK(ledger.reservations == std::vector{consumer("1", "a", 600), consumer("3", "c", 400)});
}

TEST_CASE_METHOD(Replica, "a UID is reserved once, and a name counts once at its largest") {
  CHECK(ask(consumer("1", "a", 600)) == admitted);
  CHECK(ask(consumer("1", "a", 600)) == admitted);
  CHECK(ledger.reservations.size() == 1);
  CHECK(ask(consumer("2", "a", 700)) == admitted);
  CHECK(ask(consumer("3", "b", 301)) == exceeded);
  CHECK(ask(consumer("4", "b", 300)) == admitted);
}

TEST_CASE_METHOD(Replica, "a dry run reserves nothing, and warn mode reserves whatever it is") {
  round({{consumer("1", "a", 600), {}, true}});
  CHECK(ledger.reservations.empty());
  CHECK(round({{consumer("2", "b", 5000), {}, false, true}}).front().kind == exceeded);
  CHECK(ledger.reservations.size() == 1);
}

TEST_CASE_METHOD(Replica, "a pod that was seen is dropped a little later, and the mark rises to it") {
  ask(consumer("1", "a", 600));
  pods.put({consumer("1", "a", 600), 42});
  CHECK(round({{consumer("2", "b", 1), {}, true}}).front().checks.front().used == Amount(600));
  CHECK(ledger.reservations.size() == 1);
  now += 2s;
  round();
  CHECK(ledger == Ledger{42, {}});
}

TEST_CASE_METHOD(Replica, "a pod that was seen to end is free at once") {
  ask(consumer("1", "a", 1000));
  ended_pods.add("1");
  CHECK(ask(consumer("2", "b", 1000)) == admitted);
}

TEST_CASE_METHOD(Replica, "a pod that never appears needs both the expiry and a lookup to go") {
  ask(consumer("1", "a", 1000));
  now += 59s;
  CHECK(tracker.due_for_lookup(ledger, {}, now).empty());
  now += 1s;
  CHECK(ask(consumer("2", "b", 1)) == exceeded);
  find_nothing();
  CHECK(ask(consumer("2", "b", 1000)) == admitted);
}

TEST_CASE_METHOD(Replica, "a pod that only a lookup found counts in the round that drops it") {
  const LivePod pod{consumer("1", "a", 1000), 42};
  ask(pod.consumer);
  tracker.looked_up(pod.consumer, &pod, now += 60s);
  now += 2s;
  CHECK(ask(consumer("2", "b", 1)) == exceeded);
  CHECK(ledger == Ledger{42, {}});
}

TEST_CASE_METHOD(Replica, "an owner whose pods do not appear waits, and is then held back") {
  for (const auto* uid : {"1", "2", "3"}) CHECK(ask(consumer(uid, uid, 100, "owner")) == admitted);
  const auto fourth = consumer("4", "4", 100, "owner");
  CHECK(ask(fourth) == waiting);
  CHECK(ask(consumer("5", "5", 100, "another owner")) == admitted);
  now += 1s;
  find_nothing({{fourth, {}}});
  CHECK(ask(fourth) == waiting);
  now += 4s;
  find_nothing({{fourth, {}}});
  CHECK(ask(fourth) == held_back);
  pods.put({consumer("1", "1", 100), 7});
  CHECK(ask(fourth) == admitted);
}

TEST_CASE_METHOD(Replica, "an owner may hold a third of the room with pods that have not appeared") {
  for (int i = 0; i < 33; ++i) CHECK(ask(consumer(std::to_string(i), std::to_string(i), 10, "owner")) == admitted);
  CHECK(ask(consumer("33", "33", 10, "owner")) == waiting);
}

TEST_CASE_METHOD(Replica, "an owner may take scarce room for three more pods than it has") {
  for (int i = 0; i < 80; ++i) pods.put({consumer("", "old-" + std::to_string(i), 10, i < 10 ? "owner" : "other"), 1});
  for (int i = 0; i < 13; ++i) CHECK(ask(consumer(std::to_string(i), std::to_string(i), 10, "owner")) == admitted);
  CHECK(ask(consumer("13", "13", 10, "owner")) == waiting);
}

TEST_CASE_METHOD(Replica, "an owner that keeps failing holds the last of the room for a third of the time") {
  int free_seconds = 0;
  for (int second = 0; second < 540; ++second, now += 1s) {
    find_nothing();
    ask(consumer(std::to_string(second), std::to_string(second), 1000, "owner"));
    if (round({{consumer("probe", "probe", 1000), {}, true}}).front().kind == admitted) ++free_seconds;
  }
  CHECK(free_seconds == 360);
}

TEST_CASE_METHOD(Replica, "an owner that has failed is not held back from ample room, nor once a pod has appeared") {
  ask(consumer("1", "1", 1000, "owner"));
  now += 60s;
  find_nothing();
  CHECK(ask(consumer("2", "2", 900, "owner")) == held_back);
  CHECK(ask(consumer("3", "3", 100, "owner")) == admitted);
  pods.put({consumer("3", "3", 100, "owner"), 7});
  CHECK(ask(consumer("4", "4", 900, "owner")) == admitted);
}

TEST_CASE_METHOD(Replica, "creates of one name are merged, so they cannot fill the ledger") {
  for (int i = 0; i < 17; ++i) CHECK(ask(consumer(std::to_string(i), "taken", 100)) == admitted);
  REQUIRE(ledger.reservations.size() == 1);

  SECTION("the end of the last leaves room held for the others") {
    ended_pods.add("16");
    CHECK(ask(consumer("17", "other", 901)) == exceeded);
    CHECK(ask(consumer("18", "other", 900)) == admitted);
  }
  SECTION("whichever of them made the pod, the mark rises to it") {
    const LivePod first{consumer("0", "taken", 100), 42};
    tracker.looked_up(ledger.reservations.front(), &first, now += 60s);
    now += 2s;
    CHECK(ask(consumer("17", "other", 901)) == exceeded);
    CHECK(ledger == Ledger{42, {}});
  }
}

TEST_CASE_METHOD(Replica, "creates of one name that all differ cannot fill it either") {
  for (int i = 0; i < 16; ++i) CHECK(ask(consumer(std::to_string(i), "taken", 100 + i)) == admitted);
  CHECK(ask(consumer("16", "taken", 50)) == held_back);
}

TEST_CASE_METHOD(Replica, "a retried move to another scope outlives the first attempt's reservation") {
  auto pod = consumer("1", "a", 600, "first attempt");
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
  quotas.front().scopes = {{"Terminating", api::Requirement::Operator::exists, {}}};
  pods.put({consumer("1", "a", 600), 1});
  pods.put({consumer("2", "b", 600), 2});
  const auto move = [&](Consumer pod) {
    pod.scope.terminating = true;
    return round({{pod, ScopeFacts{}}}).front().kind;
  };
  CHECK(move(consumer("1", "a", 600)) == admitted);
  now += 10s;
  CHECK(move(consumer("2", "b", 600)) == exceeded);
  CHECK(ledger.reservations.size() == 1);
}

}  // namespace gpugate::quota
