#include "api/node.hpp"

#include "api/metadata.hpp"

namespace gpugate::api {

const Kind& node_kind() {
  static const Kind kind{.api_version = "v1",
                         .name = "Node",
                         .plural = "nodes",
                         .filter = {"",
                                    {metadata_filter({{"labels"}, {"annotations"}, {"creationTimestamp"}}),
                                     {"spec", {{"taints"}, {"unschedulable"}}},
                                     {"status", {{"allocatable"}, {"capacity"}}}}}};
  return kind;
}

Node read_node(const Field& object) {
  const auto metadata = object["metadata"];
  Node node{metadata["name"].scalar(), metadata["labels"].string_map(), metadata["annotations"].string_map(),
            object["status"]["allocatable"].string_map(), object["status"]["capacity"].string_map()};
  if (const auto time = metadata["creationTimestamp"]; time.present()) node.created = read_unix_time(time);
  for (const auto& item : object["spec"]["taints"].items()) node.taints.push_back(read_taint(item));
  if (object["spec"]["unschedulable"].flag())
    node.taints.push_back({"node.kubernetes.io/unschedulable", "", "NoSchedule"});
  return node;
}

}  // namespace gpugate::api
