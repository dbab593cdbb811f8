#include <fmt/format.h>

#include "cli/doctor.hpp"
#include "config/match_names.hpp"
#include "webhook/admission/messages.hpp"

namespace gpugate::cli {
namespace {

/// gpugate evaluates no CEL, so a name counts as matched if a condition has it as a string.
std::vector<std::string> names_missing(const Field& webhook, const std::set<std::string>& names) {
  const auto conditions = webhook["matchConditions"].items();
  std::vector<std::string> missing;
  for (const auto& name : names) {
    const auto has_it = [&](const Field& condition) {
      const auto expression = condition["expression"].text();
      return expression.find('"' + name + '"') != std::string_view::npos ||
             expression.find('\'' + name + '\'') != std::string_view::npos;
    };
    if (!conditions.empty() && std::ranges::none_of(conditions, has_it)) missing.push_back(name);
  }
  return missing;
}

std::vector<std::string> namespaces_passed_over(const Field& webhook, const config::Config& config) {
  std::vector<std::string> namespaces;
  for (const auto& expression : webhook["namespaceSelector"]["matchExpressions"].items()) {
    if (expression["key"].text() != "kubernetes.io/metadata.name" || expression["operator"].text() != "NotIn") continue;
    for (auto& name : expression["values"].strings()) {
      if (!config.is_exempt(name)) namespaces.push_back(std::move(name));
    }
  }
  return namespaces;
}

}  // namespace

void check_conditions(const Installation& installation, const config::Config& config, bool is_installed,
                      CheckReport report) {
  const auto names = config::match_names(config);
  std::set<std::string> gaps;
  bool compared = false;
  for (const auto& webhook : installation.webhooks()) {
    const auto entry = webhook["name"].text();
    const bool takes_updates = entry == "pod-updates.gpugate.io";
    if (entry != "pods.gpugate.io" && !takes_updates) continue;
    compared = true;
    auto wanted = names.requests;
    if (takes_updates) wanted.insert(names.frozen.begin(), names.frozen.end());
    if (auto missing = names_missing(webhook, wanted); !missing.empty()) {
      gaps.insert(fmt::format("the match conditions of {} leave out {}, so such pods would pass unseen", entry,
                              admission::listed(std::move(missing))));
    }
    if (auto namespaces = namespaces_passed_over(webhook, config); !namespaces.empty()) {
      gaps.insert(fmt::format("{} passes over the namespaces {}, which the configuration does not exempt", entry,
                              admission::listed(std::move(namespaces))));
    }
  }
  for (const auto& gap : gaps) {
    if (is_installed) {
      report.problem(gap, "run helm upgrade with the chart of the release that is running, and make no edits by hand");
    } else {
      report.warning(gap, "give the chart this configuration as its values, and its webhooks will follow");
    }
  }
  if (compared)
    report.otherwise("the match conditions name every resource and annotation that the configuration charges");
}

}  // namespace gpugate::cli
