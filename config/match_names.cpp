#include "config/match_names.hpp"

#include "base/text.hpp"
#include "config/built_ins.hpp"
#include "devices/profile/built_in_data.hpp"

namespace gpugate::config {
namespace {

constexpr std::string_view visible_devices_at = "env.visibleDevices";

/// Each setting of a profile that bears on which pods must reach gpugate, and its role in the match conditions:
///   count, slicePrefix   limits that ask for a GPU unless they are 0
///   size                 a limit that asks whatever its value
///   share                an annotation that asks the profile's scheduler, and may not change on a live pod
///   frozen               another annotation that may not change
///   visibleDevices       of the leading profile: the variable that policy looks for on pods with no GPU
/// A path looks through lists. In an annotation's name, a * stands for any text.
constexpr auto roles = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"enabled", "enabled"},
    {"schedulerName", "scheduler"},
    {"helperNamespaces", "exempt"},
    {"overwriteEnv", "patchesEveryPod"},
    {"resources.count", "count"},
    {"resources.memory", "size"},
    {"resources.percentage", "size"},
    {"resources.cores", "size"},
    {"resources.slicePrefix", "slicePrefix"},
    {"shares.fraction", "share"},
    {"shares.memory", "share"},
    {"shares.containerRequest", "share"},
    {"shares.containerLimit", "share"},
    {"shares.count", "frozen"},
    {"shares.container", "frozen"},
    {visible_devices_at, "visibleDevices"},
    {"percentageAnnotation", "frozen"},
    {"selectors.mode", "frozen"},
    {"selectors.numaBind", "frozen"},
    {"selectors.useType", "frozen"},
    {"selectors.noUseType", "frozen"},
    {"selectors.useUuid", "frozen"},
    {"selectors.noUseUuid", "frozen"},
    {"rules.when.annotation", "frozen"},
});

template <class Texts>
json::array to_list(const Texts& texts) {
  json::array list(texts.begin(), texts.end());
  return list;
}

void collect(const Field& field, std::span<const std::string_view> path, std::set<std::string>& found) {
  if (field.is_list()) {
    for (const auto& item : field.items()) collect(item, path, found);
  } else if (!path.empty()) {
    collect(field[path.front()], path.subspan(1), found);
  } else if (!field.scalar().empty()) {
    found.insert(field.scalar());
  }
}

json::object describe(const Field& profile) {
  json::object described{{"name", profile["name"].text()}};
  for (const auto& [path, role] : roles) {
    std::set<std::string> values;
    collect(profile, split(path, '.'), values);
    if (!values.empty()) described[path] = to_list(values);
  }
  return described;
}

}  // namespace

MatchNames match_names(const Config& config) {
  const auto& resources = config.catalog.resource_names();
  MatchNames names{{resources.begin(), resources.end()}, {}};
  for (const auto* profile : config.catalog.enabled()) {
    const auto& keys = profile->keys;
    names.requests.insert(keys.slice_prefix);
    if (profile->asks_by_annotation()) {
      const auto shares = profile->share_annotations();
      names.requests.insert(shares.begin(), shares.end());
      names.requests.emplace(profile->scheduler_name());
    }
    names.frozen.insert(keys.frozen_annotations.begin(), keys.frozen_annotations.end());
  }
  names.requests.erase("");
  return names;
}

json::object match_names_for_chart() {
  json::object role_of;
  for (const auto& [path, role] : roles) role_of[path] = role;
  json::array profiles;
  json::array templates;
  json::object card_policies;
  for (const auto& document : devices::built_in_data("devices/profiles/")) {
    const auto source = document.root();
    for (const auto& variant : with_default_values(source)) profiles.push_back(describe(Field(variant)));
    for (const auto& order : source["placement"]["cardOrders"].members()) {
      auto& policies = card_policies[source["name"].text()];
      (policies.is_array() ? policies.get_array() : policies.emplace_array()).emplace_back(order.first);
    }
    if (!source["hamiSection"].present()) continue;
    templates.push_back(json::object{{"sections", source["hamiSection"].json()},
                                     {"values", source["values"].json()},
                                     {"profile", describe(source)}});
  }
  return {{"exemptNamespaces", to_list(Config().exempt_namespaces)},
          {"topLevelProfiles", to_list(top_level_profiles)},
          {"leadingProfile", devices::leading_profile},
          {"visibleDevicesAt", visible_devices_at},
          {"cardPolicies", card_policies},
          {"roles", role_of},
          {"profiles", profiles},
          {"hamiTemplates", templates}};
}

}  // namespace gpugate::config
