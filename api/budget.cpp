#include "api/budget.hpp"

#include <boost/json/serialize.hpp>

#include "api/metadata.hpp"

namespace gpugate::api {
namespace {

constexpr std::string_view budget_version = "gpugate.io/v1alpha1";

std::string as_json(const Field& field) { return field.present() ? json::serialize(field.json()) : "{}"; }

}  // namespace

const Kind& budget_kind() {
  static const Kind kind{.api_version = budget_version,
                         .name = "GPUBudget",
                         .plural = "gpubudgets",
                         .optional = true,
                         .filter = {"", {metadata_filter({{"uid"}, {"generation"}}), {"spec"}, {"status"}}}};
  return kind;
}

BudgetFields read_budget_fields(const Field& object) {
  const auto metadata = object["metadata"];
  return {metadata[metadata["uid"].present() ? "uid" : "name"].scalar(), metadata["generation"].integer(),
          read_namespace_selector(object), as_json(object["spec"]), as_json(object["status"])};
}

FieldFilter budget_spec_filter() {
  return resource_quota_kind().filter | FieldFilter{"", {{"spec", {{"namespaceSelector"}}}}};
}

std::vector<Requirement> read_namespace_selector(const Field& object) {
  const auto spec = object["spec"];
  auto selector = read_label_selector(spec["namespaceSelector"]);
  if (selector.empty()) {
    (spec.present() ? spec : object)
        .fail(
            "namespaceSelector is missing or empty; for every namespace, require that the label "
            "kubernetes.io/metadata.name Exists");
  }
  return selector;
}

const Kind& applied_budget_kind() {
  static const Kind kind{.api_version = budget_version,
                         .name = "AppliedGPUBudget",
                         .plural = "appliedgpubudgets",
                         .namespaced = true,
                         .optional = true,
                         .filter = {"", {metadata_filter({{"ownerReferences"}}), {"spec"}, {"status"}}}};
  return kind;
}

AppliedBudgetFields read_applied_budget_fields(const Field& object) {
  return {read_owner(object), as_json(object["spec"]), as_json(object["status"]),
          object["status"]["usedHere"].string_map()};
}

}  // namespace gpugate::api
