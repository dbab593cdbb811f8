#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/commands.hpp"

namespace gpugate::cli {
namespace {

json::array to_list(const std::vector<std::string>& texts) {
  json::array list(texts.begin(), texts.end());
  return list;
}

json::object describe(const devices::Profile& profile) {
  json::object resources;
  for (const auto value : devices::all_values) {
    if (profile.resource(value).empty()) continue;
    resources[devices::value_names.at(static_cast<std::size_t>(value))] = profile.resource(value);
  }
  return {{"name", profile.name},
          {"enabled", profile.enabled},
          {"schedulerName", profile.scheduler_name()},
          {"resources", resources},
          {"slicePrefix", profile.keys.slice_prefix},
          {"requestAnnotations", to_list(profile.share_annotations())},
          {"frozenAnnotations", to_list(profile.keys.frozen_annotations)}};
}

}  // namespace

int profiles(const CommonOptions& common, const Terminal& terminal) {
  const auto config = config::load_config(common.files);
  if (common.output != Output::text) {
    json::array list;
    for (const auto& profile : config.catalog.all()) list.push_back(describe(profile));
    terminal.print(json::object{{"profiles", list}}, common.output);
    return 0;
  }
  Table table;
  table.add({{"PROFILE", Style::bold}, {"SCHEDULER", Style::bold}, {"ASKED FOR WITH", Style::bold}});
  for (const auto& profile : config.catalog.all()) {
    auto names = profile.share_annotations();
    for (const auto value : devices::all_values) names.push_back(profile.resource(value));
    if (!profile.keys.slice_prefix.empty()) names.push_back(profile.keys.slice_prefix + "*");
    std::erase(names, "");
    table.add({{profile.name},
               {profile.scheduler_name().empty() ? "any" : std::string(profile.scheduler_name())},
               {profile.enabled ? fmt::format("{}", fmt::join(names, ", ")) : "(disabled)"}});
  }
  table.print(terminal, "");
  return 0;
}

}  // namespace gpugate::cli
