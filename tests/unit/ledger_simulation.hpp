#pragma once

#include <array>
#include <functional>
#include <list>
#include <set>

#include "ledger_support.hpp"
#include "quota/ledger/protocol.hpp"
#include "quota/ledger/transaction.hpp"

namespace gpugate::quota {

/// Three replicas, each running the real protocol and transactions, around one API server. A call's effect, its
/// answer, each watch event and each create are separate events, so that any of them can be late or lost.
class Simulation {
 public:
  struct Rules {
    /// Without one there is a single namespace. With one, two have quotas as well, and a third is made on the way.
    bool has_budget = false;
    /// A watch that lies claims to be up to date, so that no replica ever finds itself behind that mark.
    bool pod_watch_lies = false;
    bool namespace_watch_lies = false;
    bool undoes = true;
  };
  using Protocol = LedgerProtocol;
  static constexpr std::int64_t limit = 10;

  explicit Simulation(Rules rules);

  void step(unsigned dice);

  [[nodiscard]] std::int64_t used() const;
  [[nodiscard]] bool has_overshot() const;
  [[nodiscard]] const std::set<std::size_t>& steps_taken() const { return steps_taken_; }
  [[nodiscard]] int times_undone() const { return times_undone_; }

  /// Lets the replicas finish, with no time passing, and looks for the reservations of pods that they refused.
  bool strands_nothing();
  /// Ends every pod, lets time pass, and asks for all the room.
  bool all_room_comes_back();

 private:
  struct Event {
    std::string name_space;
    std::optional<LivePod> pod;  // without one, the namespace is made
    bool deleted = false;
  };
  struct Create {
    std::string name_space;
    Consumer pod;
    Time began;
  };
  struct Review {
    Create create;
    Transaction transaction;
    Protocol::Ticket ticket = 0;
  };
  /// What a replica does when the API server's answer arrives.
  using Answer = std::function<void(Protocol&)>;
  struct Reconciler {
    Protocol protocol{"ledger", Timing{}};
    std::optional<Protocol::Step> sent;
    Answer answer;
  };
  struct Replica {
    std::map<std::string, Reconciler> reconcilers;
    ByName<UsageIndex> pods;
    EndedPods ended_pods;
    std::vector<std::string> namespaces;
    Versions position;  // an event's version is its place in the history
    std::list<Review> reviews;
    std::set<std::string> refused;
  };

  void add_namespace(const std::string& name);
  [[nodiscard]] Account account(const Replica& replica, const std::string& key) const;
  [[nodiscard]] Watched watched(const Replica& replica, const std::string& key) const;

  void submit(Replica& replica, const std::string& name_space, const Consumer& pod);
  void submit_some(Replica& replica, unsigned detail);
  /// Returns whether the review is over.
  bool go_on(Replica& replica, Review& review);
  void advance(Replica& replica, const std::string& key, bool is_lost);
  void run_rounds(Replica& replica);

  [[nodiscard]] StoredLedger stored(const std::string& key) const;
  Answer serve(const std::string& key, const Protocol::Step& step);
  [[nodiscard]] Answer list(const std::string& key) const;

  void finish_create(unsigned detail);
  void delete_pod(unsigned detail);
  void deliver_pods(Replica& replica, std::size_t events);
  void deliver_namespaces(Replica& replica);
  void restart(Replica& replica);
  void pass(Duration time);

  Rules rules_;
  std::vector<std::string> keys_;
  std::vector<Quota> quota_;
  std::vector<Quota> budget_{test::memory_quota(limit)};
  Time now_;
  unsigned uids_ = 0;
  std::map<std::string, std::uint64_t> namespaces_;  // with their versions
  ByName<UsageIndex> pods_;
  std::vector<Event> history_;
  std::map<std::string, std::vector<StoredLedger>> ledgers_;  // every version
  std::vector<Create> creates_;
  std::array<Replica, 3> replicas_{};
  std::set<std::size_t> steps_taken_;
  int times_undone_ = 0;
};

}  // namespace gpugate::quota
