#include "api/limit_range.hpp"

#include "api/metadata.hpp"

namespace gpugate::api {
namespace {

void fill_in(StringMap& amounts, const StringMap& defaults) {
  for (const auto& [resource, amount] : defaults) amounts.add_if_absent(resource, amount);
}

}  // namespace

const Kind& limit_range_kind() {
  static const Kind kind{.api_version = "v1",
                         .name = "LimitRange",
                         .plural = "limitranges",
                         .namespaced = true,
                         .optional = true,
                         .filter = {"", {metadata_filter(), {"spec", {{"limits"}}}}}};
  return kind;
}

LimitRange read_limit_range(const Field& object) {
  LimitRange range{object["metadata"]["name"].scalar(), {}, {}};
  for (const auto& item : object["spec"]["limits"].items()) {
    if (item["type"].text() != "Container") continue;
    // The API server completes a LimitRange in this order, which a file has not been through.
    for (const auto* key : {"default", "max"}) fill_in(range.limits, item[key].string_map());
    for (const auto* key : {"defaultRequest", "default", "max", "min"}) fill_in(range.requests, item[key].string_map());
  }
  return range;
}

void apply_defaults(std::span<const LimitRange> ranges, Pod& pod) {
  if (ranges.empty()) return;
  for (auto& container : pod.containers) {
    fill_in(container.requests, container.limits);
    for (const auto& range : ranges) {
      fill_in(container.limits, range.limits);
      fill_in(container.requests, range.requests);
    }
    pod.best_effort &= !has_cpu_or_memory(container);
  }
}

}  // namespace gpugate::api
