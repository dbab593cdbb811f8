#include "api/node.hpp"

#include "api/metadata.hpp"

namespace gpugate::api {

const Kind& node_kind() {
  static const Kind kind{.api_version = "v1",
                         .name = "Node",
                         .plural = "nodes",
                         .filter = {"",
                                    {metadata_filter({{"labels"}, {"annotations"}}),
                                     {"spec", {{"taints"}, {"unschedulable"}}},
                                     {"status", {{"allocatable"}}}}}};
  return kind;
}

Node read_node(const Field& object) {
  const auto metadata = object["metadata"];
  Node node{metadata["name"].scalar(),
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

}  // namespace gpugate::api
