#include <array>
#include <functional>
#include <random>
#include <set>

#include "ledger_support.hpp"
#include "property.hpp"
#include "quota/ledger/protocol.hpp"

namespace gpugate::quota {
namespace {

using namespace std::chrono_literals;
using Protocol = LedgerProtocol;

constexpr std::int64_t limit = 10;

/// Three replicas, each running the real protocol, around one API server. A call's effect, its answer, each watch
/// event and each create are separate events, so that any of them can be late or lost.
class Simulation {
 public:
  /// A watch that lies claims to be up to date, so that no replica ever finds itself behind the mark.
  explicit Simulation(bool watches_lie) : watches_lie_(watches_lie) {}

  void step(unsigned dice) {
    auto& replica = replicas_.at(dice / 32 % replicas_.size());
    const unsigned detail = dice / 128;
    const unsigned event = dice % 32;
    if (event < 3) {
      detail % 32 == 0 ? submit_again_and_again(replica) : submit_new(replica, 1 + (detail % 4));
    } else if (event < 19) {
      advance(replica, detail % 24 == 0);
    } else if (event < 23) {
      finish_create(detail);
    } else if (event < 26) {
      // The last replica's watch is chronically late.
      if (&replica != &replicas_.back() || detail % 8 == 0) deliver_pods(replica, 1 + (detail % 6));
    } else if (event < 27) {
      if (!ledgers_.empty())
        replica.protocol.ledger_changed(ledgers_[ledgers_.size() - 1 - (detail % 3 % ledgers_.size())]);
    } else if (event < 30) {
      pass(detail % 30 == 0 ? 61s : 1100ms);
    } else if (event == 30 && detail % 3 == 0) {
      delete_pod(detail / 3);
    } else if (event == 31 && detail % 6 == 0) {
      restart(replica);
    }
  }

  [[nodiscard]] std::int64_t used() const {
    return pods_.used(quotas_.front(), quotas_.front().limits.front()).value();
  }
  [[nodiscard]] const std::set<std::size_t>& steps_taken() const { return steps_taken_; }

  /// Ends every pod, lets time pass, and asks for the whole quota.
  bool all_room_comes_back() {
    while (!pods_.pods().empty()) delete_pod(0);
    auto& replica = replicas_.front();
    restart(replica);
    const auto run_rounds = [&] {
      for (int i = 0; i < 200; ++i) advance(replica, false);
    };
    for (int i = 0; i < 3; ++i) {
      pass(61s);
      run_rounds();
    }
    if (!stored().ledger.reservations.empty()) return false;
    // It has no owner, since one whose pods have failed must still keep off scarce room.
    submit(replica, test::consumer("last", "last", limit));
    run_rounds();
    return creates_.size() == 1;
  }

 private:
  struct Event {
    LivePod pod;
    bool deleted;
  };
  struct Create {
    Consumer pod;
    Time began;
  };
  /// What a replica does when the API server's answer arrives.
  using Answer = std::function<void(Protocol&)>;
  struct Replica {
    Protocol protocol{"ledger", Timing{}};
    UsageIndex pods;
    EndedPods ended_pods;
    std::size_t position = 0;  // an event's version is its place in the history
    std::map<Protocol::Ticket, Create> reviews;
    std::optional<Protocol::Step> sent;
    Answer answer;
  };

  void submit(Replica& replica, const Consumer& pod) {
    replica.reviews.emplace(replica.protocol.submit({pod, {}}), Create{pod, now_});
  }

  void submit_new(Replica& replica, std::int64_t mib) {
    const auto uid = std::to_string(++uids_);
    submit(replica, test::consumer(uid, uids_ % 5 == 0 ? "reused" : uid, mib, uids_ % 3 == 0 ? "owner" : ""));
  }

  /// Enough of them to be merged.
  void submit_again_and_again(Replica& replica) {
    for (int i = 0; i <= name_allowance; ++i) submit(replica, test::consumer(std::to_string(++uids_), "reused", 2));
  }

  /// The replica's call reaches the API server, or else its answer comes back and the next call is sent.
  void advance(Replica& replica, bool is_lost) {
    if (const auto step = std::exchange(replica.sent, std::nullopt)) {
      replica.answer = std::visit([this](const auto& call) { return serve(call); }, *step);
      return;
    }
    if (const auto answer = std::exchange(replica.answer, nullptr)) {
      is_lost ? replica.protocol.step_failed() : answer(replica.protocol);
    }
    const auto position = watches_lie_ ? std::numeric_limits<std::uint64_t>::max() : replica.position;
    auto step = replica.protocol.next({replica.pods, replica.ended_pods, quotas_, position, now_});
    steps_taken_.insert(step.index());
    if (const auto* end = std::get_if<Protocol::EndRound>(&step)) {
      for (const auto& [ticket, verdict] : end->answers) {
        const auto review = replica.reviews.extract(ticket);
        if (review && verdict.kind == Verdict::Kind::admitted) creates_.push_back(review.mapped());
      }
    } else {
      replica.sent = std::move(step);
    }
  }

  [[nodiscard]] StoredLedger stored() const { return ledgers_.empty() ? StoredLedger{} : ledgers_.back(); }

  Answer serve(const Protocol::ReadLedger& /*call*/) {
    return [copy = stored()](Protocol& protocol) { protocol.ledger_read(copy); };
  }
  Answer serve(const Protocol::GetPod& call) {
    const auto* pod = pods_.find(call.name);
    return
        [copy = pod != nullptr ? std::optional(*pod) : std::nullopt](Protocol& protocol) { protocol.pod_read(copy); };
  }
  Answer serve(const Protocol::ListPods& /*call*/) {
    return [copy = pods_, version = history_.size()](Protocol& protocol) { protocol.pods_listed(copy, version); };
  }
  Answer serve(const Protocol::WriteLedger& call) {
    if (call.version != stored().version) return &Protocol::write_conflicted;
    ledgers_.push_back({StoredLedger::State::good, ledgers_.size() + 1, call.ledger});
    return [version = ledgers_.size()](Protocol& protocol) { protocol.ledger_written(version); };
  }
  /// The limit never goes, so nothing is deleted.
  template <class Other>
  static Answer serve(const Other& /*call*/) {
    return nullptr;
  }

  /// One in five fails after it was admitted, and so does one whose name is taken.
  void finish_create(unsigned detail) {
    if (creates_.empty()) return;
    const auto chosen = creates_.begin() + static_cast<std::ptrdiff_t>(detail % creates_.size());
    if (detail % 5 != 4 && pods_.find(chosen->pod.name) == nullptr) {
      history_.push_back({{chosen->pod, history_.size() + 1}, false});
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

  void deliver_pods(Replica& replica, std::size_t events) {
    for (; events > 0 && replica.position < history_.size(); --events) {
      const auto& [pod, deleted] = history_[replica.position++];
      replica.pods.put(pod);
      if (!deleted) continue;
      replica.pods.erase(pod.consumer.name);
      replica.ended_pods.add(pod.consumer.uid);
    }
  }

  void restart(Replica& replica) {
    replica = {};
    deliver_pods(replica, history_.size());
  }

  /// The API server gives up on a create after 34 s.
  void pass(Duration time) {
    now_ += time;
    const auto is_over = [&](const Create& create) { return now_ - create.began > 34s; };
    std::erase_if(creates_, is_over);
    for (auto& replica : replicas_) {
      std::erase_if(replica.reviews, [&](const auto& review) {
        if (is_over(review.second)) replica.protocol.withdraw(review.first);
        return is_over(review.second);
      });
    }
  }

  bool watches_lie_;
  std::vector<Quota> quotas_{test::memory_quota(limit)};
  Time now_;
  unsigned uids_ = 0;
  UsageIndex pods_;
  std::vector<Event> history_;
  std::vector<StoredLedger> ledgers_;  // every version
  std::vector<Create> creates_;
  std::array<Replica, 3> replicas_{};
  std::set<std::size_t> steps_taken_;
};

struct Schedules {
  std::string failure;
  int filled_the_quota = 0;
  std::set<std::size_t> steps_taken;
};

Schedules run_schedules(bool watches_lie) {
  Schedules all;
  all.failure = test::counterexample(300, 100, [&] {
    std::mt19937 dice(*rc::gen::noShrink(rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<unsigned>())));
    Simulation simulation(watches_lie);
    bool was_full = false;
    for (int event = 0; event < 1000; ++event) {
      simulation.step(static_cast<unsigned>(dice()));
      if (simulation.used() > limit) RC_FAIL("overshot");
      was_full |= simulation.used() == limit;
    }
    all.filled_the_quota += was_full ? 1 : 0;
    all.steps_taken.insert(simulation.steps_taken().begin(), simulation.steps_taken().end());
    if (!simulation.all_room_comes_back()) RC_FAIL("leaked");
  });
  return all;
}

}  // namespace

TEST_CASE("no schedule of creates, deletes, conflicts, late watches and restarts overshoots or leaks") {
  const auto schedules = run_schedules(false);
  INFO(schedules.failure);
  CHECK(schedules.failure.empty());
  CHECK(schedules.filled_the_quota > 100);
  // All but DeleteLedger.
  CHECK(schedules.steps_taken.size() == std::variant_size_v<Protocol::Step> - 1);
}

TEST_CASE("the same schedules overshoot when the mark is ignored") {
  CHECK(run_schedules(true).failure.find("overshot") != std::string::npos);
}

}  // namespace gpugate::quota
