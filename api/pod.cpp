#include "api/pod.hpp"

#include <fmt/format.h>

#include "api/metadata.hpp"
#include "api/quantity.hpp"

namespace gpugate::api {
namespace {

/// More than etcd could store.
constexpr std::size_t most_containers = 50'000;

void read_containers(const Field& list, Role role, std::span<const std::string> env_names, Pod& pod) {
  const auto items = list.items();
  if (items.size() > most_containers) list.fail(fmt::format("more than {} containers", most_containers));
  pod.containers.reserve(pod.containers.size() + items.size());
  std::size_t index = 0;
  for (const auto& item : items) {
    auto& container = pod.containers.emplace_back();
    container.name = item["name"].scalar();
    container.index = index++;
    const bool restarts = item["restartPolicy"].text() == "Always" && role == Role::init;
    container.role = restarts ? Role::sidecar : role;
    const auto resources = item["resources"];
    container.limits = resources["limits"].string_map();
    container.requests = resources["requests"].string_map();
    container.privileged = item["securityContext"]["privileged"].flag();
    for (const auto& variable : item["env"].items()) {
      container.has_env = true;
      const auto name = variable["name"].text();
      if (!includes(env_names, name)) continue;
      container.env.add(name, variable["valueFrom"].present() ? "(set at run time)" : variable["value"].scalar());
    }
  }
}

bool lists_cpu_or_memory(const StringMap& amounts) {
  const auto is_set = [&](std::string_view key) {
    const auto quantity = parse_quantity(amounts.value(key));
    return quantity && !quantity->value.zero();
  };
  return is_set("cpu") || is_set("memory");
}

bool is_best_effort(const Pod& pod) {
  return std::ranges::none_of(pod.containers, has_cpu_or_memory) && !lists_cpu_or_memory(pod.limits) &&
         !lists_cpu_or_memory(pod.requests);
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
  pod.affinity = {affinity.present(), affinity["nodeAffinity"].present(), {}};
  for (const auto& term : required["nodeSelectorTerms"].items()) {
    pod.affinity.terms.push_back(
        {read_requirements(term["matchExpressions"], "key"), read_requirements(term["matchFields"], "key")});
  }
  pod.nodes.set_terms(pod.affinity.terms);
  pod.cross_namespace_affinity =
      crosses_namespaces(affinity["podAffinity"]) || crosses_namespaces(affinity["podAntiAffinity"]);
  for (const auto& item : spec["tolerations"].items()) {
    pod.tolerations.push_back({read_taint(item), item["operator"].text() == "Exists"});
  }
}

FieldFilter pod_filter() {
  const std::vector<FieldFilter> container{{"name"},
                                           {"resources"},
                                           {"restartPolicy"},
                                           {"env", {{"name"}, {"value"}, {"valueFrom"}}},
                                           {"securityContext", {{"privileged"}}}};
  return {"",
          {metadata_filter({{"uid"},
                            {"labels"},
                            {"annotations"},
                            {"deletionTimestamp"},
                            {"deletionGracePeriodSeconds"},
                            owner_filter()}),
           {"spec",
            {{"containers", container},
             {"initContainers", container},
             {"resources"},
             {"schedulerName"},
             {"nodeName"},
             {"nodeSelector"},
             {"affinity"},
             {"tolerations"},
             {"runtimeClassName"},
             {"serviceAccountName"},
             {"priorityClassName"},
             {"activeDeadlineSeconds"}}},
           {"status", {{"phase"}}}}};
}

}  // namespace

bool has_cpu_or_memory(const Container& container) {
  return lists_cpu_or_memory(container.limits) || lists_cpu_or_memory(container.requests);
}

bool Pod::is_modest() const {
  constexpr std::size_t most_entries = 500;
  constexpr std::size_t most_expressions = 8;
  auto entries = tolerations.size();
  for (const auto& container : containers)
    entries += 1 + static_cast<std::size_t>(std::ranges::distance(container.limits));
  for (const auto& [key, value] : annotations)
    entries += 1 + static_cast<std::size_t>(std::ranges::count(value, ',') / 8);
  for (const auto& term : nodes.terms) {
    for (const auto* requirements : {&term.labels, &term.name}) {
      for (const auto& requirement : *requirements) entries += requirement.values.size();
    }
  }
  return entries <= most_entries && nodes.expressions() <= most_expressions && !nodes.is_partial;
}

bool Pod::tolerates(std::span<const Taint> taints) const {
  return !nodes.node_name.empty() || std::ranges::all_of(taints, [&](const Taint& taint) {
    return std::ranges::any_of(tolerations, [&](const Toleration& toleration) { return toleration.covers(taint); });
  });
}

const Kind& pod_kind() {
  static const Kind kind{
      .api_version = "v1", .name = "Pod", .plural = "pods", .namespaced = true, .filter = pod_filter()};
  return kind;
}

Pod read_pod(const Field& object, std::span<const std::string> env_names) {
  Pod pod;
  const auto metadata = object["metadata"];
  pod.has_metadata = metadata.present();
  pod.name_space = metadata["namespace"].scalar();
  pod.name = metadata["name"].scalar();
  pod.uid = metadata["uid"].scalar();
  pod.owner = read_owner(object);
  pod.has_owner = !metadata["ownerReferences"].items().empty();
  pod.version = read_version(object);
  pod.labels = metadata["labels"].string_map();
  pod.annotations = metadata["annotations"].string_map();
  if (const auto deleted = metadata["deletionTimestamp"]; deleted.present()) {
    // The timestamp already includes the grace period. Native quota adds it again, and so do we.
    const Amount grace(metadata["deletionGracePeriodSeconds"].integer());
    pod.grace_ends = (Amount(read_unix_time(deleted)) + grace).value();
  }

  const auto spec = object["spec"];
  read_containers(spec["initContainers"], Role::init, env_names, pod);
  read_containers(spec["containers"], Role::app, env_names, pod);
  if (pod.containers.empty() || pod.containers.back().role != Role::app) {
    object.fail("spec.containers is missing or empty");
  }
  read_scheduling(spec, pod);
  pod.runtime_class = spec["runtimeClassName"].scalar();
  if (const auto name = spec["serviceAccountName"].text(); !name.empty()) pod.service_account = name;
  pod.priority_class = spec["priorityClassName"].scalar();
  pod.has_deadline = spec["activeDeadlineSeconds"].present();
  pod.limits = spec["resources"]["limits"].string_map();
  pod.requests = spec["resources"]["requests"].string_map();
  pod.best_effort = is_best_effort(pod);
  const auto phase = object["status"]["phase"].text();
  pod.finished = phase == "Succeeded" || phase == "Failed";
  return pod;
}

}  // namespace gpugate::api
