#include "base/guarded.hpp"

#include <future>
#include <thread>

#include "catch.hpp"
#include "kube/async.hpp"
#include "quota/ledger/protocol.hpp"
#include "webhook/cache/cache.hpp"

namespace gpugate {
namespace {

template <class Result>
concept CanBeTakenOut =
    requires(const cache::Cache& cache, Result (*reader)(const cache::ClusterState&)) { cache.read(reader); };

}  // namespace

TEST_CASE("nothing that could reach the cluster state outlives its lock") {
  STATIC_REQUIRE(CanBeTakenOut<void>);
  STATIC_REQUIRE(CanBeTakenOut<std::vector<quota::Quota>>);
  STATIC_REQUIRE_FALSE(CanBeTakenOut<const cache::ClusterState&>);
  STATIC_REQUIRE_FALSE(CanBeTakenOut<const quota::UsageIndex*>);
  STATIC_REQUIRE_FALSE(CanBeTakenOut<std::span<const quota::Quota>>);
  STATIC_REQUIRE_FALSE(CanBeTakenOut<std::string_view>);
  STATIC_REQUIRE_FALSE(CanBeTakenOut<quota::Watched>);
  STATIC_REQUIRE_FALSE(CanBeTakenOut<quota::Account>);
  STATIC_REQUIRE_FALSE(CanBeTakenOut<std::vector<quota::Account>>);
  STATIC_REQUIRE_FALSE(CanBeTakenOut<Task<>>);
}

TEST_CASE("readers that always overlap do not starve a writer") {
  constexpr int most_reads = 100;
  Guarded<bool> written(std::in_place, false);
  std::atomic<int> reads = 0;
  // Each stays until the other has come in again, so the lock is never free. It gives up if that is kept out.
  const auto relay = [&] {
    const auto overlap = [&](bool is_written) {
      const int mine = ++reads;
      const auto deadline = SteadyClock::now() + std::chrono::milliseconds(200);
      while (!is_written && reads == mine && SteadyClock::now() < deadline) std::this_thread::yield();
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
      return is_written;
    };
    while (reads < most_reads) {
      if (written.read(overlap)) return true;
    }
    return false;
  };
  auto first = std::async(std::launch::async, relay);
  auto second = std::async(std::launch::async, relay);
  while (reads < 2) std::this_thread::yield();
  written.write([](bool& value) { value = true; });
  CHECK(first.get());
  CHECK(second.get());
}

}  // namespace gpugate
