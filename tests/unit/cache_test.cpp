#include "webhook/cluster/cache.hpp"

#include "support.hpp"

namespace gpugate::cluster {
namespace {

using namespace std::chrono_literals;

struct Watched {
  admission::Config config = test::config();
  Now now{{}, 0};
  Cache cache{config, {.clock = [this] { return now; }, .linger = 30min}};

  void node(const std::string& name, int mib, int slots = 10, const std::string& heartbeat = "1") {
    cache.put(Kind::node, test::yaml(fmt::format(R"(
      metadata:
        name: {}
        annotations: {{hami.io/node-nvidia-register: "a,10,{},100,T4,0,true:", hami.io/node-handshake: "{}"}}
      status: {{allocatable: {{nvidia.com/gpu: {}}}}})",
                                                 name, mib, heartbeat, slots))
                              .root());
  }

  /// Half a card.
  void pod(const std::string& spec = "", const std::string& metadata = "uid: a") {
    cache.put(Kind::pod, test::yaml(fmt::format(R"(
      metadata: {{namespace: team, name: p, {}}}
      spec: {{containers: [{{resources: {{limits: {{nvidia.com/gpumem-percentage: 50}}}}}}], {}}})",
                                                metadata, spec))
                             .root());
  }

  std::int64_t used() {
    cache.catch_up();
    return cache.state().tenant("team").pods.used({}, {}).value();
  }
};

}  // namespace

TEST_CASE_METHOD(Watched, "a pending pod follows the dearest node, and a bound one keeps its node's price") {
  node("small", 16000);
  pod();
  CHECK(used() == 8000);
  node("large", 80000);
  CHECK(used() == 40000);
  cache.erase(Kind::node, test::yaml("metadata: {name: large}").root());
  CHECK(used() == 40000);
  pod();
  CHECK(used() == 40000);
  pod("nodeName: small");
  CHECK(used() == 8000);
  cache.erase(Kind::node, test::yaml("metadata: {name: small}").root());
  pod("nodeName: small");
  CHECK(used() == 8000);
}

TEST_CASE_METHOD(Watched, "a pod on an unknown node is never free, and is priced when the node turns up") {
  pod("nodeName: late");
  CHECK(used() == 40960);
  node("other", 24000);
  CHECK(used() == 12000);
  node("late", 16000);
  CHECK(used() == 8000);
}

TEST_CASE_METHOD(Watched, "an edited annotation never lowers a charge") {
  const auto share = [&](const std::string& annotations) {
    cache.put(Kind::pod, test::yaml(fmt::format(R"(
      metadata: {{namespace: team, name: p, uid: a, annotations: {{{}}}}}
      spec: {{schedulerName: kai-scheduler, containers: [{{name: c}}]}})",
                                                annotations))
                             .root());
    return used();
  };
  CHECK(share("gpu-memory: 4000") == 4000);
  CHECK(share("gpu-memory: 1") == 4000);
  CHECK(share("") == 4000);
  CHECK(share("gpu-memory: 5000") == 5000);
}

TEST_CASE_METHOD(Watched, "a terminating pod counts until its grace period is over") {
  node("n", 16000);
  pod("", "uid: a, deletionTimestamp: '1970-01-02T00:00:30Z', deletionGracePeriodSeconds: 30");
  now.unix_time = 86400 + 60;
  CHECK(used() == 8000);
  ++now.unix_time;
  CHECK(used() == 0);
  CHECK(cache.pods().ended_pods().contains("a"));
}

TEST_CASE_METHOD(Watched, "a list drops what it did not see, and only at its end") {
  node("n", 16000);
  pod();
  cache.begin_list(Kind::pod);
  pod("", "uid: b");
  cache.end_list(Kind::pod);
  CHECK(cache.pods().ended_pods().contains("a"));
  cache.begin_list(Kind::pod);
  CHECK(used() == 8000);
  cache.end_list(Kind::pod);
  CHECK(used() == 0);
  CHECK(cache.state().tenants.empty());
}

TEST_CASE_METHOD(Watched, "nothing is kept for a pod with no GPU") {
  cache.put(Kind::pod, test::yaml("{metadata: {namespace: team, name: p}, spec: {containers: [{name: c}]}}").root());
  CHECK(cache.pods().size() == 0);
  CHECK(cache.state().tenants.empty());
}

TEST_CASE_METHOD(Watched, "a heartbeat changes nothing") {
  node("n", 16000);
  node("n", 16000, 10, "2");
  CHECK(cache.counts().inventory_changes == 1);
}

TEST_CASE_METHOD(Watched, "a node that loses its cards keeps them for 30 minutes") {
  const auto largest = [&](quota::Duration later) {
    now.steady += later;
    node("n", 16000, 0);
    cache.catch_up();
    return cache.state().inventory.largest_mib(*config.catalog.find("hami"));
  };
  node("n", 16000);
  CHECK(largest(0min) == 16000);
  CHECK(cache.state().inventory.find("n")->presence == devices::Node::Presence::lingering);
  CHECK(largest(29min) == 16000);
  CHECK(largest(1min) == 0);
}

TEST_CASE_METHOD(Watched, "an unreadable node is counted once") {
  node("n", -1);
  node("n", -1, 10, "2");
  CHECK(cache.counts().unreadable == 1);
  CHECK(cache.unreadable_nodes().at("n") == "hami.io/node-nvidia-register: bad memory \"-1\"");
}

}  // namespace gpugate::cluster
