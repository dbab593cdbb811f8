#include "workloads/workload.hpp"

#include "api/metadata.hpp"

namespace gpugate::workloads {
namespace {

constexpr std::string_view volcano_jobs = "batch.volcano.sh";

std::int64_t read_count(const Field& field, std::int64_t otherwise) {
  return field.present() ? field.integer_in(0, std::numeric_limits<std::int32_t>::max()) : otherwise;
}

api::Pod read_template(const Field& parent, std::span<const std::string> env_names) {
  if (!parent["template"].present()) parent.fail("template is missing");
  return api::read_pod(parent["template"], env_names);
}

void read_volcano_job(const Field& spec, std::span<const std::string> env_names, Workload& workload) {
  std::int64_t pods = 0;
  std::int64_t default_gang = 0;
  for (const auto& item : spec["tasks"].items()) {
    auto& task = workload.tasks.emplace_back(
        Workload::Task{item["name"].scalar(), read_template(item, env_names), read_count(item["replicas"], 0)});
    if (task.pod.scheduler.empty()) task.pod.scheduler = spec["schedulerName"].scalar();
    if (task.pod.scheduler.empty()) task.pod.scheduler = "volcano";
    pods += task.replicas;
    default_gang += read_count(item["minAvailable"], task.replicas);
  }
  const auto gang = read_count(spec["minAvailable"], 0);
  workload.gang = std::min(gang > 0 ? gang : default_gang, pods);
  workload.queue = spec["queue"].present() ? spec["queue"].scalar() : "default";
}

void read_job(const Field& spec, std::span<const std::string> env_names, Workload& workload) {
  const auto parallelism = read_count(spec["parallelism"], 1);
  workload.tasks.push_back(
      {"", read_template(spec, env_names), std::min(parallelism, read_count(spec["completions"], parallelism))});
  workload.suspended |= spec["suspend"].flag();
}

bool surges(const Field& strategy) {
  const auto surge = strategy["rollingUpdate"]["maxSurge"].scalar();
  return strategy["type"].text() != "Recreate" && surge != "0" && surge != "0%";
}

/// Writes on the pod what the schedulers will learn of its queue from its top owner.
void inherit_queue(const Field& owner, std::string_view kind, api::Pod& pod) {
  const auto labels = owner["labels"].string_map();
  for (const auto* key : {"kai.scheduler/queue", "project", "kai.scheduler/preemptibility", "priorityClassName",
                          "kai.scheduler/skip-podgrouper"}) {
    if (const auto* value = labels.find(key)) pod.labels.add(key, *value);
  }
  if (kind == "Deployment" && pod.priority_class.empty()) pod.labels.add_if_absent("priorityClassName", "inference");
  const auto annotations = owner["annotations"].string_map();
  for (const auto* key : {"kai.scheduler/skip-podgrouper", "scheduling.volcano.sh/queue-name"}) {
    if (const auto* value = annotations.find(key)) pod.annotations.add_if_absent(key, *value);
  }
}

}  // namespace

bool is_workload(std::string_view group, std::string_view kind) {
  if (group == "apps")
    return kind == "Deployment" || kind == "StatefulSet" || kind == "DaemonSet" || kind == "ReplicaSet";
  return (group == "batch" && (kind == "Job" || kind == "CronJob")) || (group == volcano_jobs && kind == "Job");
}

FieldFilter workload_filter() {
  const FieldFilter pod_template{"template", api::pod_kind().filter.members};
  const FieldFilter job{"spec", {{"parallelism"}, {"completions"}, {"suspend"}, pod_template}};
  const FieldFilter others{"spec",
                           {{"replicas"},
                            {"strategy"},
                            {"jobTemplate", {{"metadata", {{"labels"}, {"annotations"}}}, job}},
                            {"minAvailable"},
                            {"queue"},
                            {"schedulerName"},
                            {"tasks", {{"name"}, {"replicas"}, {"minAvailable"}, pod_template}}}};
  return {"",
          {api::metadata_filter({{"labels"}, {"annotations"}, api::owner_filter()}),
           job | others,
           {"status", {{"replicas"}, {"active"}, {"currentNumberScheduled"}}}}};
}

Workload read_workload(const Field& object, std::string_view group, std::string_view kind,
                       std::span<const std::string> env_names) {
  Workload workload;
  const auto spec = object["spec"];
  if (!spec.present()) object.fail("spec is missing");
  if (group == volcano_jobs) {
    read_volcano_job(spec, env_names, workload);
  } else if (kind == "Job") {
    read_job(spec, env_names, workload);
  } else if (kind == "CronJob") {
    if (!spec["jobTemplate"]["spec"].present()) spec.fail("jobTemplate.spec is missing");
    workload.suspended = spec["suspend"].flag();
    read_job(spec["jobTemplate"]["spec"], env_names, workload);
  } else {
    workload.tasks.push_back({"", read_template(spec, env_names), read_count(spec["replicas"], 1)});
    workload.on_every_node = kind == "DaemonSet";
    workload.surges = kind == "Deployment" && surges(spec["strategy"]);
  }
  const auto status = object["status"];
  if (kind != "CronJob") {
    for (const auto* key : {"replicas", "active", "currentNumberScheduled"})
      workload.running += read_count(status[key], 0);
  }
  // To KAI, a CronJob's Job is the top owner.
  const auto owner = (kind == "CronJob" ? spec["jobTemplate"] : object)["metadata"];
  for (auto& task : workload.tasks) {
    task.pod.name_space.clear();
    task.pod.name.clear();
    inherit_queue(owner, kind, task.pod);
  }
  return workload;
}

}  // namespace gpugate::workloads
