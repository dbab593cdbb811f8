#include "devices/inventory/autoscalers.hpp"

#include "base/text.hpp"
#include "devices/profile/built_in_data.hpp"

namespace gpugate::devices {
namespace {

struct AutoscalerMarks {
  std::vector<std::string> labels, annotations, taints;
};

AutoscalerMarks read_marks() {
  const auto file = built_in_data("devices/tables/autoscalers.yaml");
  const auto table = file.front().root();
  return {table["labels"].strings(), table["annotations"].strings(), table["taints"].strings()};
}

bool matches_any(const std::vector<std::string>& patterns, std::string_view text) {
  return std::ranges::any_of(patterns, [&](const auto& pattern) { return match_wildcard(pattern, text).has_value(); });
}

}  // namespace

bool shows_autoscaler(const api::Node& node) {
  using std::ranges::any_of;
  static const auto marks = read_marks();
  return any_of(node.labels,
                [](const auto& each) { return matches_any(marks.labels, each.first + "=" + each.second); }) ||
         any_of(node.annotations, [](const auto& each) { return matches_any(marks.annotations, each.first); }) ||
         any_of(node.taints, [](const api::Taint& taint) { return matches_any(marks.taints, taint.key); });
}

}  // namespace gpugate::devices
