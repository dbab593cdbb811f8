#include "api/namespace.hpp"

#include "api/metadata.hpp"

namespace gpugate::api {

const Kind& namespace_kind() {
  static const Kind kind{.api_version = "v1",
                         .name = "Namespace",
                         .plural = "namespaces",
                         .filter = {"", {metadata_filter({{"labels"}, {"annotations"}})}}};
  return kind;
}

Namespace read_namespace(const Field& object) {
  const auto metadata = object["metadata"];
  return {metadata["name"].scalar(), metadata["labels"].string_map(), metadata["annotations"].string_map()};
}

}  // namespace gpugate::api
