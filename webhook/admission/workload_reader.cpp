#include "webhook/admission/objects.hpp"
#include "webhook/admission/workload.hpp"

namespace gpugate::admission {
namespace {

constexpr std::string_view volcano_jobs = "batch.volcano.sh";

std::int64_t read_count(const Field& field, std::int64_t otherwise) {
  return field.present() ? field.integer_in(0, std::numeric_limits<std::int32_t>::max()) : otherwise;
}

devices::Pod read_template(const Field& parent, const devices::Catalog& catalog) {
  if (!parent["template"].present()) parent.fail("template is missing");
  return read_pod(parent["template"], catalog);
}

void read_volcano_job(const Field& spec, const devices::Catalog& catalog, Workload& workload) {
  std::int64_t pods = 0;
  std::int64_t default_gang = 0;
  for (const auto& item : spec["tasks"].items()) {
    auto& task = workload.tasks.emplace_back(
        Workload::Task{item["name"].scalar(), read_template(item, catalog), read_count(item["replicas"], 0)});
    if (task.pod.scheduler.empty()) task.pod.scheduler = spec["schedulerName"].scalar();
    if (task.pod.scheduler.empty()) task.pod.scheduler = "volcano";
    pods += task.replicas;
    default_gang += read_count(item["minAvailable"], task.replicas);
  }
  const auto gang = read_count(spec["minAvailable"], 0);
  workload.gang = std::min(gang > 0 ? gang : default_gang, pods);
  workload.queue = spec["queue"].present() ? spec["queue"].scalar() : "default";
}

void read_job(const Field& spec, const devices::Catalog& catalog, Workload& workload) {
  const auto parallelism = read_count(spec["parallelism"], 1);
  workload.tasks.push_back(
      {"", read_template(spec, catalog), std::min(parallelism, read_count(spec["completions"], parallelism))});
  workload.suspended |= spec["suspend"].flag();
}

bool surges(const Field& strategy) {
  const auto surge = strategy["rollingUpdate"]["maxSurge"].scalar();
  return strategy["type"].text() != "Recreate" && surge != "0" && surge != "0%";
}

}  // namespace

bool is_workload(std::string_view group, std::string_view kind) {
  if (group == "apps")
    return kind == "Deployment" || kind == "StatefulSet" || kind == "DaemonSet" || kind == "ReplicaSet";
  return (group == "batch" && (kind == "Job" || kind == "CronJob")) || (group == volcano_jobs && kind == "Job");
}

Workload read_workload(const Field& object, const Request& request, const devices::Catalog& catalog) {
  Workload workload;
  const auto spec = object["spec"];
  if (!spec.present()) object.fail("spec is missing");
  if (request.group == volcano_jobs) {
    read_volcano_job(spec, catalog, workload);
  } else if (request.kind == "Job") {
    read_job(spec, catalog, workload);
  } else if (request.kind == "CronJob") {
    if (!spec["jobTemplate"]["spec"].present()) spec.fail("jobTemplate.spec is missing");
    workload.suspended = spec["suspend"].flag();
    read_job(spec["jobTemplate"]["spec"], catalog, workload);
  } else {
    workload.tasks.push_back({"", read_template(spec, catalog), read_count(spec["replicas"], 1)});
    workload.on_every_node = request.kind == "DaemonSet";
    workload.surges = request.kind == "Deployment" && surges(spec["strategy"]);
  }
  const auto status = object["status"];
  if (request.kind != "CronJob") {
    for (const auto* key : {"replicas", "active", "currentNumberScheduled"})
      workload.running += read_count(status[key], 0);
  }
  // KAI looks for its labels on the top owner before the pod.
  const auto labels = object["metadata"]["labels"].string_map();
  for (auto& task : workload.tasks) {
    task.pod.name_space = request.name_space;
    task.pod.name.clear();
    for (const auto* key : {"kai.scheduler/queue", "project"}) {
      if (const auto* value = labels.find(key)) task.pod.labels.add(key, *value);
    }
  }
  return workload;
}

}  // namespace gpugate::admission
