#include <array>

#include "ledger_support.hpp"
#include "property.hpp"

namespace gpugate::quota {
namespace {

using namespace std::chrono_literals;

constexpr std::int64_t limit = 10;

/// Three replicas around one API server. Every step that a real network can delay or lose is a separate event.
class Simulation {
 public:
  explicit Simulation(bool honours_mark) : honours_mark_(honours_mark) {}

  void step(unsigned dice) {
    auto& replica = replicas_.at(dice / 16 % replicas_.size());
    const unsigned detail = dice / 64;
    const unsigned event = dice % 16;
    if (event < 3) {
      begin_round(replica, new_claims(detail), detail % 5 != 0);
    } else if (event < 6) {
      finish_round(replica, detail % 9 != 0);
    } else if (event < 9) {
      finish_create(detail);
    } else if (event < 12) {
      // The last replica's watch is chronically late.
      if (&replica != &replicas_.back() || detail % 8 == 0) deliver(replica, 1 + (detail % 6));
    } else if (event < 14) {
      pass(detail % 10 == 0 ? 61s : 1100ms);
    } else if (event == 14 && detail % 2 == 0) {
      delete_pod(detail / 2);
    } else if (event == 15 && detail % 4 == 0) {
      replica = {};
      deliver(replica, history_.size());
    }
  }

  [[nodiscard]] std::int64_t used() const {
    const auto& quota = quotas_.front();
    return pods_.used(quota, quota.limits.front()).value();
  }

  /// Ends every pod, lets time pass, and asks for the whole quota.
  bool all_room_comes_back() {
    while (!pods_.pods().empty()) delete_pod(0);
    auto& replica = replicas_.front();
    for (int i = 0; i < 3; ++i) {
      pass(61s);
      deliver(replica, history_.size());
      begin_round(replica, {}, true);
      finish_round(replica, true);
    }
    if (!stored_.reservations.empty()) return false;
    begin_round(replica, {{test::consumer("last", "last", limit), {}}}, true);
    finish_round(replica, true);
    return creates_.size() == 1;
  }

 private:
  struct Event {
    LivePod pod;
    bool deleted;
  };
  struct Write {
    int based_on;
    Ledger ledger;
    std::vector<Consumer> admitted;
  };
  struct Replica {
    UsageIndex pods;
    EndedPods ended_pods;
    std::size_t position = 0;  // an event's version is its place in the history
    ReservationTracker tracker{Timing{}};
    Ledger ledger;
    int ledger_version = 0;
    std::optional<Write> write;
  };

  std::vector<ReservationRequest> new_claims(unsigned detail) {
    std::vector<ReservationRequest> requests;
    for (unsigned i = 0; i < detail % 4; ++i) {
      const auto uid = std::to_string(++uids_);
      const auto name = uids_ % 5 == 0 ? "reused" : uid;
      requests.push_back({test::consumer(uid, name, 1 + ((detail / 4 + i) % 4), uids_ % 3 == 0 ? "owner" : ""), {}});
    }
    return requests;
  }

  void begin_round(Replica& replica, const std::vector<ReservationRequest>& requests, bool reads_afresh) {
    if (reads_afresh) std::tie(replica.ledger, replica.ledger_version) = std::tie(stored_, stored_version_);
    const auto& ledger = replica.ledger;
    const bool must_list = honours_mark_ && !requests.empty() && !ledger.is_covered_by(replica.position);
    const auto& pods = must_list ? pods_ : replica.pods;
    replica.tracker.observe(ledger, pods, replica.ended_pods, now_);
    for (const auto& due : replica.tracker.due_for_lookup(ledger, requests, now_)) {
      replica.tracker.looked_up(due, pods_.find(due.name), now_);
    }
    const auto round = replica.tracker.decide(ledger, pods, quotas_, requests, now_);
    Write write{replica.ledger_version, round.ledger, {}};
    for (std::size_t i = 0; i < requests.size(); ++i) {
      if (round.verdicts[i].kind == Verdict::Kind::admitted) write.admitted.push_back(requests[i].consumer);
    }
    replica.write = write;
  }

  void finish_round(Replica& replica, bool answer_arrives) {
    const auto write = std::exchange(replica.write, std::nullopt);
    if (!write || write->based_on != stored_version_) return;
    stored_ = write->ledger;
    ++stored_version_;
    if (!answer_arrives) return;
    for (const auto& pod : write->admitted) creates_.emplace_back(pod, now_);
  }

  /// One in five fails after it was admitted, and so does one whose name is taken.
  void finish_create(unsigned detail) {
    if (creates_.empty()) return;
    const auto chosen = creates_.begin() + static_cast<std::ptrdiff_t>(detail % creates_.size());
    if (detail % 5 != 4 && pods_.find(chosen->first.name) == nullptr) {
      history_.push_back({{chosen->first, history_.size() + 1}, false});
      pods_.put(history_.back().pod);
    }
    creates_.erase(chosen);
  }

  void delete_pod(unsigned detail) {
    if (pods_.pods().empty()) return;
    const auto chosen = std::next(pods_.pods().begin(), static_cast<std::ptrdiff_t>(detail % pods_.pods().size()));
    history_.push_back({chosen->second, true});
    pods_.erase(history_.back().pod.consumer.name);
  }

  void deliver(Replica& replica, std::size_t events) {
    for (; events > 0 && replica.position < history_.size(); --events) {
      const auto& [pod, deleted] = history_[replica.position++];
      replica.pods.put(pod);
      if (!deleted) continue;
      replica.pods.erase(pod.consumer.name);
      replica.ended_pods.add(pod.consumer.uid);
    }
  }

  /// The API server gives up on a create after 34 s.
  void pass(Duration time) {
    now_ += time;
    std::erase_if(creates_, [&](const auto& create) { return now_ - create.second > 34s; });
  }

  bool honours_mark_;
  std::vector<Quota> quotas_{test::memory_quota(limit)};
  Time now_;
  unsigned uids_ = 0;
  UsageIndex pods_;
  std::vector<Event> history_;
  Ledger stored_;
  int stored_version_ = 0;
  std::vector<std::pair<Consumer, Time>> creates_;
  std::array<Replica, 3> replicas_{};
};

std::string run_schedules(bool honours_mark) {
  return test::counterexample(1000, 600, [honours_mark] {
    const auto dice = rc::gen::noShrink(rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0U, 1U << 24U)));
    Simulation simulation(honours_mark);
    for (const auto roll : *rc::gen::container<std::vector<unsigned>>(dice)) {
      simulation.step(roll);
      if (simulation.used() > limit) RC_FAIL("overshot");
    }
    if (!simulation.all_room_comes_back()) RC_FAIL("leaked");
  });
}

}  // namespace

TEST_CASE("no schedule of creates, deletes, conflicts, late watches and restarts overshoots or leaks") {
  CHECK(run_schedules(true).empty());
}

TEST_CASE("the same schedules overshoot when the mark is ignored") {
  CHECK(run_schedules(false).find("overshot") != std::string::npos);
}

}  // namespace gpugate::quota
