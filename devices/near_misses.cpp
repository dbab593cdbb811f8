#include "devices/near_misses.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "devices/asks.hpp"
#include "devices/card_order.hpp"
#include "devices/dialect.hpp"
#include "devices/portion.hpp"

namespace gpugate::devices {
namespace {

using Warnings = std::vector<std::string>;

const Demand* demand_in(const Reading& reading, const Profile& profile) {
  const auto found = std::ranges::find(reading.demands, &profile, &Demand::profile);
  return found == reading.demands.end() ? nullptr : &*found;
}

void warn_of_misspelt_limits(const Pod& pod, const Catalog& catalog, Warnings& warnings) {
  constexpr std::size_t max_edits = 3;
  constexpr std::size_t most_looked_at = 16;
  std::vector<std::string_view> looked_at;
  for (const auto& container : pod.containers) {
    for (const auto& [resource, amount] : container.limits) {
      if (resource.find('/') == std::string::npos || !catalog.uses_of(resource).empty()) continue;
      if (catalog.slicer_of(resource) != nullptr || includes(looked_at, resource)) continue;
      if (looked_at.size() == most_looked_at) return;
      looked_at.emplace_back(resource);
      if (const auto guess = nearest(resource, catalog.resource_names(), max_edits)) {
        warnings.push_back(fmt::format("container \"{}\": no GPU scheduler reads {}; did you mean {}?",
                                       excerpt(container.name), excerpt(resource), *guess));
      }
    }
  }
}

void warn_of_limits_as_annotations(const Pod& pod, const Catalog& catalog, Warnings& warnings) {
  for (const auto& [key, value] : pod.annotations) {
    const auto uses = catalog.uses_of(key);
    if (uses.empty() || uses.front().profile->percentage_annotation == key) continue;
    warnings.push_back(fmt::format("annotation {} has no effect; write it under a container's resources.limits", key));
  }
}

/// On a pod that is already patched, the percentage shows as the limit that it became.
bool took_percentage(const Demand& demand, std::int64_t percentage, const Inventory& inventory) {
  const Share share{percentage, 100};
  const auto is_share_of_a_card = [&](std::int64_t memory_mib) {
    return std::ranges::any_of(inventory.groups(*demand.profile), [&](const ShapeGroup& group) {
      return std::ranges::any_of(group.shape()->cards, [&](const Card& card) {
        return share_mib(share, card.memory_mib, *demand.profile) == memory_mib;
      });
    });
  };
  return std::ranges::any_of(demand.asks, [&](const Ask& ask) {
    return ask.is_percentage ? ask.share == share
                             : demand.profile->rewrite_percentage && is_share_of_a_card(ask.memory_mib);
  });
}

void warn_of_idle_annotations(const Pod& pod, const Profile& profile, const Demand* demand, const Inventory& inventory,
                              Warnings& warnings) {
  if (const auto* text = pod.annotations.find(profile.percentage_annotation)) {
    const auto percentage = parse_percentage(*text);
    if (percentage != 0 && (demand == nullptr || !percentage || !took_percentage(*demand, *percentage, inventory))) {
      warnings.push_back(fmt::format(
          "annotation {} applies to no container; it needs one with a {} limit and no memory figure of its own",
          profile.percentage_annotation, profile.resources[Value::count]));
    }
  }
  if (!profile.asks_by_annotation() || pod.scheduler == profile.scheduler_name()) return;
  for (const auto* key : {&profile.shares.fraction, &profile.shares.memory}) {
    if (!pod.annotations.contains(*key)) continue;
    warnings.push_back(
        fmt::format("annotation {} has no effect unless schedulerName is {}", *key, profile.scheduler_name()));
  }
}

}  // namespace

Warnings near_misses(const Pod& pod, const Reading& reading, const Setting& setting) {
  Warnings warnings;
  warn_of_misspelt_limits(pod, *setting.catalog, warnings);
  if (pod.annotations.empty() || reading.fault) return warnings;
  warn_of_limits_as_annotations(pod, *setting.catalog, warnings);
  for (const auto* profile : setting.catalog->annotation_readers()) {
    warn_of_idle_annotations(pod, *profile, demand_in(reading, *profile), *setting.inventory, warnings);
  }
  for (const auto& demand : reading.demands) {
    const auto& rules = demand.host->placement;
    const auto keys = {&rules.card_policy_annotation, &rules.node_policy_annotation, &rules.weights_annotation};
    const auto is_given = [&](const std::string* key) { return pod.annotations.contains(*key); };
    if (rules.card_orders.empty() || std::ranges::none_of(keys, is_given)) continue;
    const auto policy = policy_for(pod.annotations, rules, false);
    warnings.insert(warnings.end(), policy.warnings.begin(), policy.warnings.end());
  }
  return warnings;
}

std::optional<std::string> stray_share_count(const Pod& pod, const Reading& reading, const Catalog& catalog) {
  if (pod.annotations.empty()) return std::nullopt;
  const auto* profile = sharing_scheduler(pod, catalog);
  if (profile == nullptr || !pod.annotations.contains(profile->shares.count) ||
      demand_in(reading, *profile) != nullptr) {
    return std::nullopt;
  }
  return fmt::format("annotation {} needs {} or {} beside it", profile->shares.count, profile->shares.fraction,
                     profile->shares.memory);
}

}  // namespace gpugate::devices
