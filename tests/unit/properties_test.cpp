#include <boost/json/serialize.hpp>

#include "devices/forecast/card_order.hpp"
#include "devices/inventory/node_reader.hpp"
#include "property.hpp"
#include "support.hpp"
#include "webhook/admission/patch.hpp"
#include "webhook/admission/pipeline.hpp"

namespace gpugate {
namespace {

using test::any_int;
using test::any_of;

json::object any_container(const devices::Profile& profile, int number) {
  const std::vector<std::vector<std::string>> figures{
      {"", "0", "1", "1", "1", "2", "3", "4", "24"},
      {"", "", "0", "2", "16", "96", "3000", "20000", "23000", "1Gi", "1536Mi"},
      {"", "", "", "0", "1", "33", "100"},
      {"", "", "", "0", "1", "2", "6", "100"}};
  json::object container{{"name", fmt::format("c{}", number)}};
  auto& limits = container["resources"].emplace_object()["limits"].emplace_object();
  for (const auto value : devices::all_values) {
    const auto figure = any_of(figures.at(static_cast<std::size_t>(value)));
    if (!figure.empty() && !profile.resource(value).empty()) limits[profile.resource(value)] = figure;
  }
  if (any_int(0, 3) == 0) limits["nvidia.com/priority"] = "0";
  return container;
}

json::value any_pod(const devices::Profile& profile) {
  json::object annotations;
  const auto sometimes = [&](const std::string& key, const std::vector<std::string>& values) {
    if (!key.empty() && any_int(0, 2) == 0) annotations[key] = any_of(values);
  };
  sometimes(profile.keys.percentage_annotation, {"0", "25", "100%"});
  sometimes(profile.keys.shares.fraction, {"0.5"});
  sometimes(profile.keys.shares.memory, {"2000"});
  sometimes(profile.scheduler.allocation.record, {"card,GPU,1,1:;"});
  sometimes("huawei.com/vnpu-mode", {"hami-core"});
  sometimes("metax-tech.com/sgpu-app-class", {"online", "offline"});

  json::object spec{{"schedulerName", any_of({"default-scheduler", std::string(profile.scheduler_name())})}};
  auto& containers = spec["containers"].emplace_array();
  for (int left = any_int(1, 2); left > 0; --left) containers.push_back(any_container(profile, left));
  if (any_int(0, 4) == 0) spec["initContainers"].emplace_array().push_back(any_container(profile, 0));
  json::object pod{{"spec", spec}};
  pod["metadata"].emplace_object()["annotations"] = annotations;
  return pod;
}

/// Returns whether the pod needed a patch.
bool check_mutation_is_idempotent(const devices::Profile& profile, config::Config& config) {
  config.pools.clear();
  for (int pools = any_int(0, 2); pools > 0; --pools)
    config.pools.push_back({profile.name, "card", 49152L * pools, 32, {}});
  const cache::ClusterState state(config);
  auto pod = any_pod(profile);
  RC_LOG() << json::serialize(pod) << '\n';
  const admission::Request request{"uid", "", "Pod", "team", {}, false, false, Field(pod), {}};
  const auto patch = mutate(request, state).patch;
  admission::apply_patch(pod, patch);
  RC_ASSERT(mutate(request, state).patch == std::string());
  if (patch.find("gpugate.io") == std::string::npos) return false;
  const auto refusal = validate(request, state).refusal;
  if (refusal && refusal->reason == admission::Reason::invalid_request) RC_FAIL(refusal->message);
  return true;
}

devices::GpuNode any_node(const std::string& name, const devices::Catalog& catalog) {
  std::string cards;
  for (int card = any_int(1, 3); card > 0; --card) {
    cards += fmt::format("{}-{},10,{},100,T4,0,true:", name, card, any_of({"8000", "16000"}));
  }
  return read_cards({name,
                     {{"zone", any_of({"a", "b"})}, {"disk", any_of({"ssd", "hdd"})}},
                     {{"hami.io/node-nvidia-register", cards}},
                     {{"nvidia.com/gpu", "10"}},
                     {}},
                    catalog)
      .node;
}

}  // namespace

TEST_CASE("for every profile, a patched pod is valid and is not patched again") {
  auto config = test::config("hami: {overwriteEnv: true, corePolicy: force, runtimeClassName: nvidia}");
  for (const auto* profile : config.catalog.enabled()) {
    INFO(profile->name);
    int patched = 0;
    const auto failure =
        test::counterexample(200, 100, [&] { patched += check_mutation_is_idempotent(*profile, config) ? 1 : 0; });
    INFO(failure);
    CHECK(failure.empty());
    CHECK(patched >= 10);
  }
}

TEST_CASE("pricing by shape gives the dearest of the nodes priced one by one") {
  const auto config = test::config();
  const auto* hami = config.catalog.find("hami");
  const auto failure = test::counterexample(500, 100, [&] {
    devices::ContainerRequest request;
    request.count = any_int(1, 3);
    request.share = {any_int(1, 100), 100};
    const StringMap annotations{
        {any_of({"none", "nvidia.com/use-gpuuuid", "nvidia.com/nouse-gpuuuid"}), "1-1,1-2,2-1"}};
    devices::PodRequest pod_request{hami, hami, devices::Service::own, {request}, {annotations, hami->keys.selectors},
                                    {}};
    pod_request.nodes.selector = {{"zone", any_of({"a", "b"})}, {"disk", "ssd"}};

    devices::Inventory all;
    std::optional<devices::Charge> dearest;
    for (int number = any_int(0, 12); number > 0; --number) {
      const auto node = any_node(std::to_string(number), config.catalog);
      all.put(any_node(node.name, config.catalog));
      all.put(node);
      devices::Inventory alone;
      alone.put(node);
      const auto there = price(pod_request, alone);
      if (there.fit == devices::Price::Fit::fits) dearest = larger(dearest.value_or(devices::Charge{}), there.charge);
    }
    const auto overall = price(pod_request, all);
    RC_ASSERT((overall.fit == devices::Price::Fit::fits) == dearest.has_value());
    RC_ASSERT(overall.charge.memory_mib.value() == dearest.value_or(overall.charge).memory_mib.value());
  });
  INFO(failure);
  CHECK(failure.empty());
}

TEST_CASE("every card order is a strict weak order") {
  const auto config = test::config();
  const auto failure = test::counterexample(3000, 100, [&] {
    auto rules = config.catalog.find(any_of({"hami", "volcano", "kai", "whole"}))->scheduler.placement;
    rules.card_policy =
        std::next(rules.card_orders.begin(), any_int(0, static_cast<int>(rules.card_orders.size()) - 1))->first;
    const StringMap annotations{
        {any_of({"none", rules.card_policy_annotation}),
         any_of({"", "binpack", "spread", "numa", "mutex", "binpak", "numa,binpack", "spread, numa", "binpack,spread",
                 ","})},
        {rules.weights_annotation, any_of({"slot=1,core=1,memory=3", "slot=0,core=0,memory=1", "broken"})}};
    const auto before = policy_for(annotations, rules, any_int(0, 1) == 1).cards;

    std::array<devices::Card, 3> cards;
    std::vector<devices::CardState> candidates;
    for (auto& card : cards) {
      card.memory_mib = 100L * any_int(0, 2);
      card.numa = any_int(0, 1);
      card.index = any_int(0, 2);
      candidates.push_back({&card, nullptr, {any_int(0, 1), 50L * any_int(0, 1), 50L * any_int(0, 1)}});
    }
    const auto tied = [&](std::size_t i, std::size_t j) {
      return !before(candidates[i], candidates[j]) && !before(candidates[j], candidates[i]);
    };
    RC_ASSERT(tied(0, 0));
    RC_ASSERT_FALSE(before(candidates[0], candidates[1]) && before(candidates[1], candidates[0]));
    if (before(candidates[0], candidates[1]) && before(candidates[1], candidates[2]))
      RC_ASSERT(before(candidates[0], candidates[2]));
    if (tied(0, 1) && tied(1, 2)) RC_ASSERT(tied(0, 2));
  });
  INFO(failure);
  CHECK(failure.empty());
}

TEST_CASE("an empty or unknown card policy spreads, with NUMA as the tie-break") {
  using enum devices::SortKey;
  const auto config = test::config("hami: {placement: {cardPolicy: binpack}}");
  const auto& rules = config.catalog.find("hami")->scheduler.placement;
  for (const auto* word : {"", "binpak", "Binpack", " binpack", "topology-aware", "spread"}) {
    INFO(word);
    const auto keys = policy_for({{rules.card_policy_annotation, word}}, rules, false).cards.keys;
    CHECK(keys == std::vector{least_loaded, highest_numa, highest_index});
  }
  CHECK(policy_for({}, rules, false).cards.keys == std::vector{most_loaded, highest_numa, highest_index});
}

}  // namespace gpugate
