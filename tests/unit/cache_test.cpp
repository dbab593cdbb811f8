#include "webhook/cache/cache.hpp"

#include "support.hpp"

namespace gpugate::cache {
namespace {

using namespace std::chrono_literals;

struct Watching {
  config::Config config = test::config();
  Now now{{}, 0};
  Cache cache{config, {.clock = [this] { return now; }, .linger = 30min}};

  void node(const std::string& name, int mib, int slots = 10, const std::string& heartbeat = "1") {
    cache.put(api::node_kind(), test::yaml(fmt::format(R"(
      metadata:
        name: {}
        annotations: {{hami.io/node-nvidia-register: "a,10,{},100,T4,0,true:", hami.io/node-handshake: "{}"}}
      status: {{allocatable: {{nvidia.com/gpu: {}}}}})",
                                                       name, mib, heartbeat, slots))
                                    .root());
  }

  /// Half a card.
  void pod(const std::string& spec = "", const std::string& metadata = "uid: a") {
    cache.put(api::pod_kind(), test::yaml(fmt::format(R"(
      metadata: {{namespace: team, name: p, {}}}
      spec: {{containers: [{{resources: {{limits: {{nvidia.com/gpumem-percentage: 50}}}}}}], {}}})",
                                                      metadata, spec))
                                   .root());
  }

  std::int64_t used() {
    cache.catch_up();
    return cache.read([](const ClusterState& state) { return state.pods.in("team").used({}, {}).value(); });
  }

  [[nodiscard]] bool has_ended(const std::string& uid) const {
    return cache.read([&](const ClusterState& state) { return state.pods.ended().contains(uid); });
  }

  [[nodiscard]] std::size_t pods_kept() const {
    return cache.read([](const ClusterState& state) { return state.pods.size() + state.pods.keys().size(); });
  }
};

}  // namespace

TEST_CASE_METHOD(Watching, "a pending pod follows the dearest node, and a bound one keeps its node's price") {
  node("small", 16000);
  pod();
  CHECK(used() == 8000);
  node("large", 80000);
  CHECK(used() == 40000);
  cache.erase(api::node_kind(), test::yaml("metadata: {name: large}").root());
  CHECK(used() == 40000);
  pod();
  CHECK(used() == 40000);
  pod("nodeName: small");
  CHECK(used() == 8000);
  cache.erase(api::node_kind(), test::yaml("metadata: {name: small}").root());
  pod("nodeName: small");
  CHECK(used() == 8000);
}

TEST_CASE_METHOD(Watching, "a pod on an unknown node is never free, and is priced when the node turns up") {
  pod("nodeName: late");
  CHECK(used() == 40960);
  node("other", 24000);
  CHECK(used() == 12000);
  node("late", 16000);
  CHECK(used() == 8000);
}

TEST_CASE_METHOD(Watching, "an edited annotation never lowers a charge") {
  const auto share = [&](const std::string& annotations) {
    cache.put(api::pod_kind(), test::yaml(fmt::format(R"(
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

TEST_CASE_METHOD(Watching, "a terminating pod counts until its grace period is over") {
  node("n", 16000);
  pod("", "uid: a, deletionTimestamp: '1970-01-02T00:00:30Z', deletionGracePeriodSeconds: 30");
  now.unix_time = 86400 + 60;
  CHECK(used() == 8000);
  ++now.unix_time;
  CHECK(used() == 0);
  CHECK(has_ended("a"));
}

TEST_CASE_METHOD(Watching, "a list drops what it did not see, and only at its end") {
  node("n", 16000);
  pod();
  cache.begin_list(api::pod_kind());
  pod("", "uid: b");
  cache.end_list(api::pod_kind());
  CHECK(has_ended("a"));
  cache.begin_list(api::pod_kind());
  CHECK(used() == 8000);
  cache.end_list(api::pod_kind());
  CHECK(used() == 0);
  CHECK(pods_kept() == 0);
}

TEST_CASE_METHOD(Watching, "nothing is kept for a pod with no GPU") {
  cache.put(api::pod_kind(),
            test::yaml("{metadata: {namespace: team, name: p}, spec: {containers: [{name: c}]}}").root());
  CHECK(pods_kept() == 0);
}

TEST_CASE_METHOD(Watching, "a heartbeat changes nothing") {
  node("n", 16000);
  node("n", 16000, 10, "2");
  CHECK(cache.read([](const ClusterState& state) { return state.nodes.changes(); }) == 1);
}

TEST_CASE_METHOD(Watching, "a node that loses its cards keeps them for 30 minutes") {
  const auto largest = [&](quota::Duration later) {
    now.steady += later;
    node("n", 16000, 0);
    cache.catch_up();
    return cache.read(
        [&](const ClusterState& state) { return state.nodes.inventory().largest_mib(*config.catalog.find("hami")); });
  };
  node("n", 16000);
  CHECK(largest(0min) == 16000);
  CHECK(cache.read([](const ClusterState& state) { return state.nodes.inventory().find("n")->presence; }) ==
        devices::GpuNode::Presence::lingering);
  CHECK(largest(29min) == 16000);
  CHECK(largest(1min) == 0);
}

TEST_CASE_METHOD(Watching, "an unreadable node is counted once") {
  node("n", -1);
  node("n", -1, 10, "2");
  CHECK(cache.times_skipped() == 1);
  CHECK(cache.read([](const ClusterState& state) { return state.nodes.unreadable().at("n"); }) ==
        "hami.io/node-nvidia-register: bad memory \"-1\"");
}

TEST_CASE_METHOD(Watching, "an unreadable node that a list does not see is forgotten") {
  node("n", -1);
  cache.begin_list(api::node_kind());
  cache.end_list(api::node_kind());
  CHECK(cache.read([](const ClusterState& state) { return state.nodes.unreadable(); }).empty());
}

TEST_CASE_METHOD(Watching, "plain objects are kept by namespace and name, and a list drops those that it did not see") {
  const auto put = [&](std::string_view name_space, std::string_view name) {
    const auto text = fmt::format("metadata: {{namespace: {}, name: {}}}", name_space, name);
    cache.put(api::resource_quota_kind(), test::yaml(text).root());
  };
  const auto kept = [&] {
    auto keys = cache.read([](const ClusterState& state) { return state.quotas.keys(); });
    std::ranges::sort(keys);
    return keys;
  };
  put("a", "second");
  put("a", "first");
  put("b", "first");
  put("a", "second");
  CHECK(kept() == std::vector<std::string>{"a/first", "a/second", "b/first"});
  CHECK(cache.read([](const ClusterState& state) { return state.quotas.in("a").front().name; }) == "first");
  cache.begin_list(api::resource_quota_kind());
  put("a", "second");
  cache.end_list(api::resource_quota_kind());
  CHECK(kept() == std::vector<std::string>{"a/second"});
  CHECK(cache.read([](const ClusterState& state) { return state.quotas.namespaces(); }).size() == 1);
}

}  // namespace gpugate::cache
