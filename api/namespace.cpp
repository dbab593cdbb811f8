#include "api/namespace.hpp"

#include "api/metadata.hpp"

namespace gpugate::api {
namespace {

/// The API server gives it to every namespace.
constexpr const char* name_label = "kubernetes.io/metadata.name";

}  // namespace

const Kind& namespace_kind() {
  static const Kind kind{.api_version = "v1",
                         .name = "Namespace",
                         .plural = "namespaces",
                         .filter = {"", {metadata_filter({{"labels"}, {"annotations"}, {"deletionTimestamp"}})}}};
  return kind;
}

Namespace read_namespace(const Field& object) {
  const auto metadata = object["metadata"];
  Namespace name_space{metadata["name"].scalar(), metadata["labels"].string_map(), metadata["annotations"].string_map(),
                       read_version(object), metadata["deletionTimestamp"].present()};
  name_space.labels.add_if_absent(name_label, name_space.name);
  return name_space;
}

Namespace assumed_namespace(const std::string& name) { return {name, {{name_label, name}}, {}, 0, false, true}; }

}  // namespace gpugate::api
