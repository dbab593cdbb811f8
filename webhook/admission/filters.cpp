#include "webhook/admission/filters.hpp"

namespace gpugate::admission {
namespace {

using Members = std::vector<FieldFilter>;

Members keys(std::initializer_list<std::string_view> names) {
  Members members;
  for (const auto name : names) members.push_back({name});
  return members;
}

Members operator+(Members first, const Members& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

FieldFilter metadata() {
  return {"metadata", keys({"name", "namespace", "uid", "resourceVersion", "labels", "annotations", "deletionTimestamp",
                            "deletionGracePeriodSeconds"}) +
                          Members{{"ownerReferences", keys({"uid", "name", "controller"})}}};
}

Members pod_spec() {
  const auto container =
      keys({"name", "resources", "restartPolicy"}) +
      Members{{"env", keys({"name", "value", "valueFrom"})}, {"securityContext", keys({"privileged"})}};
  return Members{{"containers", container}, {"initContainers", container}} +
         keys({"schedulerName", "nodeName", "nodeSelector", "affinity", "tolerations", "runtimeClassName",
               "priorityClassName", "activeDeadlineSeconds", "resources"});
}

Members workload_spec(const Members& pod) {
  const FieldFilter pod_template{"template", {metadata(), {"spec", pod}}};
  const auto job = keys({"parallelism", "completions", "suspend"}) + Members{pod_template};
  return job + keys({"replicas", "strategy", "minAvailable", "queue"}) +
         Members{{"jobTemplate", {metadata(), {"spec", job}}},
                 {"tasks", keys({"name", "replicas", "minAvailable"}) + Members{pod_template}}};
}

Members object_members() {
  const auto pod = pod_spec();
  return {metadata(),
          {"spec", pod + workload_spec(pod) +
                       keys({"hard", "scopes", "scopeSelector", "taints", "unschedulable", "parent", "parentQueue",
                             "capability"})},
          {"status", keys({"phase", "allocatable", "used", "replicas", "active", "currentNumberScheduled"})}};
}

}  // namespace

const FieldFilter& object_filter() {
  static const FieldFilter filter{"object", object_members()};
  return filter;
}

FieldFilter review_filter() {
  const auto object = object_members();
  return {"", keys({"apiVersion", "kind"}) +
                  Members{{"request", keys({"uid", "kind", "subResource", "namespace", "operation", "dryRun"}) +
                                          Members{{"object", object}, {"oldObject", object}}}}};
}

}  // namespace gpugate::admission
