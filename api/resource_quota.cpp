#include "api/resource_quota.hpp"

#include "api/metadata.hpp"

namespace gpugate::api {

const Kind& resource_quota_kind() {
  static const Kind kind{
      .api_version = "v1",
      .name = "ResourceQuota",
      .plural = "resourcequotas",
      .namespaced = true,
      .filter = {
          "",
          {metadata_filter(), {"spec", {{"hard"}, {"scopes"}, {"scopeSelector"}}}, {"status", {{"used"}, {"hard"}}}}}};
  return kind;
}

ResourceQuota read_resource_quota(const Field& object) {
  const auto spec = object["spec"];
  ResourceQuota quota{object["metadata"]["name"].scalar(),
                      object["metadata"]["resourceVersion"].scalar(),
                      read_requirements(spec["scopeSelector"]["matchExpressions"], "scopeName"),
                      spec["hard"].string_map(),
                      object["status"]["used"].string_map(),
                      object["status"]["hard"].string_map()};
  for (auto& scope : spec["scopes"].strings()) {
    quota.scopes.push_back({std::move(scope), Requirement::Operator::exists, {}});
  }
  return quota;
}

}  // namespace gpugate::api
