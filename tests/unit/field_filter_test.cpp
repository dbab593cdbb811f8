#include <boost/json/serialize.hpp>

#include "api/metadata.hpp"
#include "base/json/parse.hpp"
#include "quota/ledger/format.hpp"
#include "support.hpp"
#include "webhook/admission/review.hpp"
#include "webhook/cache/cache.hpp"
#include "workloads/workload.hpp"

// A Field that knows its filter throws at any read that the filter would drop, whether or not the object has that
// field. Only what is inside a list needs an object that has it, so each sample must fill every part of its filter.
namespace gpugate {
namespace {

constexpr std::string_view full_pod = R"({
  metadata: {ownerReferences: [{controller: true, name: owner}], deletionTimestamp: '2030-01-31T12:00:00Z'},
  spec: {
    initContainers: &all [{env: [{name: CUDA_DISABLE_CONTROL}], securityContext: {}, resources: {limits: {nvidia.com/gpu: 1}}}],
    containers: *all},
  status: {}})";

std::string full_workload() {
  return fmt::format(R"({{
    metadata: {{ownerReferences: [{{controller: false}}]}},
    spec: {{template: &pod {}, jobTemplate: {{metadata: {{}}, spec: {{template: *pod}}}}, tasks: [{{template: *pod}}]}},
    status: {{}}}})",
                     full_pod);
}

/// Enough for a kind whose filter looks into no list.
constexpr std::string_view plain_object =
    "{metadata: {}, spec: {namespaceSelector: {matchLabels: {a: b}}}, status: {}}";

/// The first part of the filter that has members of its own, but of which the sample has nothing.
std::string part_not_filled(const Field& sample, const FieldFilter& filter) {
  if (filter.members.empty()) return "";
  const auto object = sample.is_list() ? sample.items().at(0) : sample;
  if (!object.present()) return std::string(filter.key);
  for (const auto& member : filter.members) {
    if (auto missing = part_not_filled(object[member.key], member); !missing.empty()) return missing;
  }
  return "";
}

/// The error, if `read` goes beyond the filter.
template <class Read>
std::string error_reading(std::string_view sample, const FieldFilter& filter, Read read) {
  const auto whole = test::yaml(std::string(sample));
  REQUIRE(part_not_filled(whole.root(), filter).empty());
  const auto kept = parse_json(json::serialize(whole.root().json()), filter, admission::review_limits);
  return test::error_of([&] { read(Field(kept.value, filter)); });
}

/// Every filter that differs from this one by one member less.
std::vector<FieldFilter> each_without_one(const FieldFilter& filter) {
  std::vector<FieldFilter> smaller;
  for (std::size_t i = 0; i < filter.members.size(); ++i) {
    smaller.push_back(filter);
    smaller.back().members[i] = {"something else"};
    for (auto& inner : each_without_one(filter.members[i])) {
      smaller.push_back(filter);
      smaller.back().members[i] = std::move(inner);
    }
  }
  return smaller;
}

}  // namespace

TEST_CASE("no watched kind's reader reads a field that its filter drops") {
  const auto config = test::config();
  cache::Cache cache(config, {});
  for (const auto* kind : cache.kinds()) {
    INFO(kind->resource());
    const auto sample = *kind == api::pod_kind() ? full_pod : plain_object;
    CHECK(error_reading(sample, kind->filter, [&](const Field& object) {
            cache.put(*kind, object);
            cache.erase(*kind, object);
            static_cast<void>(api::read_version(object));
          }).empty());
  }
}

TEST_CASE("nor does any kind of workload's, or the ledger's") {
  const auto config = test::config();
  for (const auto& type : {std::pair{"apps", "Deployment"},
                           {"apps", "StatefulSet"},
                           {"apps", "DaemonSet"},
                           {"apps", "ReplicaSet"},
                           {"batch", "Job"},
                           {"batch", "CronJob"},
                           {"batch.volcano.sh", "Job"}}) {
    INFO(type.first << "/" << type.second);
    CHECK(error_reading(full_workload(), workloads::workload_filter(), [&](const Field& object) {
            static_cast<void>(api::read_owner(object));
            workloads::read_workload(object, type.first, type.second, config.catalog.env_names());
          }).empty());
  }
  CHECK(error_reading(plain_object, quota::ledger_filter(), quota::decode_ledger).empty());
}

TEST_CASE("a pod's filter with any one field less is found out") {
  const auto config = test::config();
  const auto smaller = each_without_one(api::pod_kind().filter);
  CHECK(smaller.size() > 40);
  const auto sample = test::yaml(std::string(full_pod));
  for (const auto& filter : smaller) {
    const auto error =
        test::error_of([&] { api::read_pod(Field(sample.root().json(), filter), config.catalog.env_names()); });
    CHECK(error.find("but the field filter drops it") != std::string::npos);
  }
}

TEST_CASE("a mapping cannot be read whole through a filter that keeps only some of it") {
  const FieldFilter filter{"", {{"labels", {{"app"}}}}};
  const auto sample = test::yaml("labels: {app: a, tier: b}");
  const auto labels = Field(sample.root().json(), filter)["labels"];
  CHECK(labels["app"].text() == "a");
  CHECK_THROWS_AS(labels.string_map(), FieldError);
  CHECK_THROWS_AS(labels.members(), FieldError);
}

TEST_CASE("two filters together keep what either keeps") {
  const auto both = FieldFilter{"", {{"a", {{"x"}}}, {"b", {{"x"}}}}} | FieldFilter{"", {{"a", {{"y"}}}, {"b"}, {"c"}}};
  const auto kept = parse_json(R"({"a":{"x":1,"y":2,"z":3},"b":{"z":4},"c":5,"d":6})", both, admission::review_limits);
  CHECK(json::serialize(kept.value) == R"({"a":{"x":1,"y":2},"b":{"z":4},"c":5})");
}

}  // namespace gpugate
