#include "webhook/admission/objects.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/text.hpp"

namespace gpugate::admission {
namespace {

using devices::Container;
using devices::Pod;
using devices::Requirement;

/// More than etcd could store.
constexpr std::size_t most_containers = 50'000;

std::vector<Requirement> read_requirements(const Field& list, std::string_view key) {
  std::vector<Requirement> requirements;
  for (const auto& item : list.items()) {
    if (!item["operator"].present()) item.fail("operator is missing");
    const auto op = item["operator"].choice({"In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"});
    requirements.push_back({item[key].scalar(), static_cast<Requirement::Operator>(op), item["values"].strings()});
  }
  return requirements;
}

devices::Taint read_taint(const Field& field) {
  return {field["key"].scalar(), field["value"].scalar(), field["effect"].scalar()};
}

void read_containers(const Field& list, devices::Role role, const devices::Catalog& catalog, Pod& pod) {
  const auto items = list.items();
  if (items.size() > most_containers) list.fail(fmt::format("more than {} containers", most_containers));
  pod.containers.reserve(pod.containers.size() + items.size());
  std::size_t index = 0;
  for (const auto& item : items) {
    auto& container = pod.containers.emplace_back();
    container.name = item["name"].scalar();
    container.index = index++;
    const bool restarts = role == devices::Role::init && item["restartPolicy"].text() == "Always";
    container.role = restarts ? devices::Role::sidecar : role;
    const auto resources = item["resources"];
    container.limits = resources["limits"].string_map();
    container.requests = resources["requests"].string_map();
    container.privileged = item["securityContext"]["privileged"].flag();
    for (const auto& variable : item["env"].items()) {
      container.has_env = true;
      const auto name = variable["name"].text();
      if (!includes(catalog.env_names(), name)) continue;
      container.env.add(name, variable["valueFrom"].present() ? "(set at run time)" : variable["value"].scalar());
    }
  }
}

bool has_cpu_or_memory(const StringMap& amounts) {
  const auto is_set = [&](std::string_view key) {
    const auto quantity = devices::parse_quantity(amounts.value(key));
    return quantity && !quantity->value.zero();
  };
  return is_set("cpu") || is_set("memory");
}

bool is_best_effort(const Pod& pod, const Field& pod_resources) {
  const auto containers = [](const Container& c) {
    return has_cpu_or_memory(c.limits) || has_cpu_or_memory(c.requests);
  };
  return std::ranges::none_of(pod.containers, containers) && !has_cpu_or_memory(pod_resources["limits"].string_map()) &&
         !has_cpu_or_memory(pod_resources["requests"].string_map());
}

bool crosses_namespaces(const Field& rules) {
  const auto crosses = [](const Field& term) {
    return term["namespaceSelector"].present() || !term["namespaces"].items().empty();
  };
  return std::ranges::any_of(rules["requiredDuringSchedulingIgnoredDuringExecution"].items(), crosses) ||
         std::ranges::any_of(rules["preferredDuringSchedulingIgnoredDuringExecution"].items(),
                             [&](const Field& weighted) { return crosses(weighted["podAffinityTerm"]); });
}

void read_scheduling(const Field& spec, Pod& pod) {
  pod.scheduler = spec["schedulerName"].scalar();
  pod.nodes.node_name = spec["nodeName"].scalar();
  pod.nodes.selector = spec["nodeSelector"].string_map();
  const auto affinity = spec["affinity"];
  const auto required = affinity["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"];
  for (const auto& term : required["nodeSelectorTerms"].items()) {
    pod.nodes.terms.push_back(
        {read_requirements(term["matchExpressions"], "key"), read_requirements(term["matchFields"], "key")});
  }
  pod.cross_namespace_affinity =
      crosses_namespaces(affinity["podAffinity"]) || crosses_namespaces(affinity["podAntiAffinity"]);
  for (const auto& item : spec["tolerations"].items()) {
    pod.tolerations.push_back({read_taint(item), item["operator"].text() == "Exists"});
  }
}

/// Kubernetes writes every time in UTC, as 2006-01-02T15:04:05Z.
std::int64_t read_unix_time(const Field& field) {
  const auto text = field.text();
  constexpr std::size_t length = 20;
  if (text.size() < length || !text.ends_with('Z')) field.fail("expected a time such as 2030-01-31T12:00:00Z");
  const auto part = [&](std::size_t at, std::size_t size) {
    return static_cast<unsigned>(parse_digits(text.substr(at, size)).value_or(0));
  };
  namespace time = std::chrono;
  const time::sys_days day = time::year(static_cast<int>(part(0, 4))) / time::month(part(5, 2)) / time::day(part(8, 2));
  return (day.time_since_epoch() + time::hours(part(11, 2)) + time::minutes(part(14, 2)) + time::seconds(part(17, 2)))
      .count();
}

}  // namespace

std::uint64_t parse_version(std::string_view text) {
  return static_cast<std::uint64_t>(parse_digits(text).value_or(0));
}

std::string_view group_of(std::string_view api_version) {
  const auto slash = api_version.find('/');
  return slash == std::string_view::npos ? std::string_view{} : api_version.substr(0, slash);
}

std::string read_owner(const Field& metadata) {
  for (const auto& owner : metadata["ownerReferences"].items()) {
    if (owner["controller"].flag()) return owner[owner["uid"].present() ? "uid" : "name"].scalar();
  }
  return {};
}

Pod read_pod(const Field& object, const devices::Catalog& catalog) {
  Pod pod;
  const auto metadata = object["metadata"];
  pod.has_metadata = metadata.present();
  pod.name_space = metadata["namespace"].scalar();
  pod.name = metadata["name"].scalar();
  pod.uid = metadata["uid"].scalar();
  pod.owner = read_owner(metadata);
  pod.version = parse_version(metadata["resourceVersion"].scalar());
  pod.labels = metadata["labels"].string_map();
  pod.annotations = metadata["annotations"].string_map();
  if (const auto deleted = metadata["deletionTimestamp"]; deleted.present()) {
    // The timestamp already includes the grace period. Native quota adds it again, and so do we.
    const devices::Amount grace(metadata["deletionGracePeriodSeconds"].integer());
    pod.grace_ends = (devices::Amount(read_unix_time(deleted)) + grace).value();
  }

  const auto spec = object["spec"];
  read_containers(spec["initContainers"], devices::Role::init, catalog, pod);
  read_containers(spec["containers"], devices::Role::app, catalog, pod);
  if (pod.containers.empty() || pod.containers.back().role != devices::Role::app) {
    object.fail("spec.containers is missing or empty");
  }
  read_scheduling(spec, pod);
  pod.runtime_class = spec["runtimeClassName"].scalar();
  pod.priority_class = spec["priorityClassName"].scalar();
  pod.has_deadline = spec["activeDeadlineSeconds"].present();
  pod.best_effort = is_best_effort(pod, spec["resources"]);
  const auto phase = object["status"]["phase"].text();
  pod.finished = phase == "Succeeded" || phase == "Failed";
  return pod;
}

devices::NodeFacts read_node(const Field& object) {
  const auto metadata = object["metadata"];
  devices::NodeFacts node{metadata["name"].scalar(),
                          metadata["labels"].string_map(),
                          metadata["annotations"].string_map(),
                          object["status"]["allocatable"].string_map(),
                          {}};
  for (const auto& item : object["spec"]["taints"].items()) {
    if (auto taint = read_taint(item); taint.effect != "PreferNoSchedule") node.taints.push_back(std::move(taint));
  }
  if (object["spec"]["unschedulable"].flag())
    node.taints.push_back({"node.kubernetes.io/unschedulable", "", "NoSchedule"});
  return node;
}

quota::Quota read_quota(const Field& object, const Config& config) {
  const auto spec = object["spec"];
  quota::Quota quota{object["metadata"]["name"].scalar(),
                     object["metadata"]["resourceVersion"].scalar(),
                     {},
                     read_requirements(spec["scopeSelector"]["matchExpressions"], "scopeName"),
                     spec["hard"].string_map(),
                     object["status"]["used"].string_map()};
  for (auto& scope : spec["scopes"].strings())
    quota.scopes.push_back({std::move(scope), Requirement::Operator::exists, {}});
  for (const auto& known : config.known_limits) {
    const auto* text = quota.hard.find(known.key);
    if (text == nullptr) continue;
    auto limit = quota::with_amount(known, *text);
    if (!limit)
      spec["hard"][known.key].fail(fmt::format("expected a quantity of 0 or more, found \"{}\"", excerpt(*text)));
    quota.limits.push_back(std::move(*limit));
  }
  return quota;
}

quota::Queue read_queue(const Field& object, quota::QueueKind kind) {
  const auto spec = object["spec"];
  if (kind == quota::QueueKind::volcano) {
    const auto parent = spec["parent"].scalar();
    return {parent.empty() ? "root" : parent, spec["capability"].string_map(), std::nullopt};
  }
  quota::Queue queue{spec["parentQueue"].scalar(), {}, std::nullopt};
  // To KAI, a limit that is not set is 0, and a negative one is none.
  constexpr double as_good_as_none = 1e12;
  if (const double limit = spec["resources"]["gpu"]["limit"].number(); limit >= 0 && limit < as_good_as_none) {
    constexpr double rounding_error = 1e-6;
    queue.gpu_hundredths = devices::Amount(std::llround(std::floor((limit * 100) + rounding_error)));
  }
  return queue;
}

}  // namespace gpugate::admission
