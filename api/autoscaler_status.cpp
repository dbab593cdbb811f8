#include "api/autoscaler_status.hpp"

#include "api/metadata.hpp"

namespace gpugate::api {

const Kind& autoscaler_status_kind() {
  static const Kind kind{.api_version = "v1",
                         .name = "ConfigMap",
                         .plural = "configmaps",
                         .namespaced = true,
                         .optional = true,
                         .filter = {"", {metadata_filter()}},
                         .only_namespace = "kube-system",
                         .only_name = "cluster-autoscaler-status"};
  return kind;
}

AutoscalerStatus read_autoscaler_status(const Field& object) { return {object["metadata"]["name"].scalar()}; }

}  // namespace gpugate::api
