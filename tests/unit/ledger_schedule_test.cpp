#include <random>

#include "ledger_simulation.hpp"
#include "property.hpp"

namespace gpugate::quota {
namespace {

struct Schedules {
  std::string failure;
  int filled_the_limit = 0;
  int undone = 0;
  std::set<std::size_t> steps_taken;
};

Schedules run_schedules(Simulation::Rules rules) {
  Schedules all;
  all.failure = test::counterexample(rules.has_budget ? 150 : 300, 100, [&] {
    std::mt19937 dice(*rc::gen::noShrink(rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<unsigned>())));
    Simulation simulation(rules);
    bool was_full = false;
    for (int event = 0; event < (rules.has_budget ? 3000 : 1000); ++event) {
      simulation.step(static_cast<unsigned>(dice()));
      if (simulation.has_overshot()) RC_FAIL("overshot");
      was_full |= simulation.used() == Simulation::limit;
    }
    all.filled_the_limit += was_full ? 1 : 0;
    all.undone += simulation.times_undone();
    all.steps_taken.insert(simulation.steps_taken().begin(), simulation.steps_taken().end());
    if (!simulation.strands_nothing()) RC_FAIL("stranded");
    if (!simulation.all_room_comes_back()) RC_FAIL("leaked");
  });
  return all;
}

}  // namespace

TEST_CASE("no schedule of creates, deletes, conflicts, late watches and restarts overshoots or leaks", "[long]") {
  const auto schedules = run_schedules({});
  INFO(schedules.failure);
  CHECK(schedules.failure.empty());
  CHECK(schedules.filled_the_limit > 100);
  // All but DeleteLedger.
  CHECK(schedules.steps_taken.size() == std::variant_size_v<LedgerProtocol::Step> - 1);
}

TEST_CASE("nor does any over two quotas and a budget, and none strands a refused pod's reservation") {
  const auto schedules = run_schedules({.has_budget = true});
  INFO(schedules.failure);
  CHECK(schedules.failure.empty());
  CHECK(schedules.filled_the_limit > 50);
  CHECK(schedules.undone > 500);
}

TEST_CASE("the same schedules fail when a rule is left out", "[long]") {
  const std::vector<std::tuple<std::string, Simulation::Rules, std::string>> rows{
      {"the mark", {.pod_watch_lies = true}, "overshot"},
      {"the mark of a budget", {.has_budget = true, .pod_watch_lies = true}, "overshot"},
      {"the namespace mark", {.has_budget = true, .namespace_watch_lies = true}, "overshot"},
      {"undoing", {.has_budget = true, .undoes = false}, "stranded"},
  };
  for (const auto& [rule, rules, failure] : rows) {
    INFO(rule);
    CHECK(run_schedules(rules).failure.find(failure) != std::string::npos);
  }
}

}  // namespace gpugate::quota
