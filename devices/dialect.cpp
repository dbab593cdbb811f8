#include "devices/dialect.hpp"

namespace gpugate::devices {
namespace {

bool is_zero(std::string_view text) {
  const auto quantity = parse_quantity(text);
  return quantity && quantity->value.zero();
}

/// Where the count is optional, a count of 0 is only an absent one.
bool turns_off(const Container& container, const Profile& profile, Value value) {
  return (value == Value::count || profile.default_count > 0) &&
         is_zero(container.limits.value(profile.resources[Value::count]));
}

bool has_managed_node(const Pod& pod, const Profile& profile, const Inventory& inventory) {
  // Only an annotation is written for the scheduler. Capacity would be there without it too.
  const bool nodes_are_evidence = !profile.inventory.annotation.empty();
  const auto matching_pool = [&](const auto& entry) {
    const Node& node = *entry.second;
    return node.presence == Node::Presence::pool && pod.nodes.accepts(node.name, node.labels);
  };
  return std::ranges::any_of(inventory.groups(profile), [&](const ShapeGroup& group) {
    return nodes_are_evidence ? group.first_match(pod.nodes) != nullptr
                              : std::ranges::any_of(group.nodes(), matching_pool);
  });
}

bool is_managed(const Pod& pod, const Profile& profile, const Setting& setting) {
  if (profile.scheduler_name().empty()) return false;
  return pod.scheduler == profile.scheduler_name() ||
         (setting.routable && pod.nodes.node_name.empty() && has_managed_node(pod, profile, *setting.inventory));
}

/// Settles a resource that is also used without a scheduler: evidence first, then the profile that needs none.
Dialect choose(std::span<const Catalog::Use> uses, const Pod& pod, const Setting& setting) {
  Dialect chosen{uses.front().profile, false};
  for (const auto& use : uses) {
    if (is_managed(pod, *use.profile, setting)) return {use.profile, true};
    if (use.profile->scheduler_name().empty()) chosen = {use.profile, true};
  }
  return chosen;
}

}  // namespace

bool speaks(const Container& container, const Profile& profile) {
  return std::ranges::any_of(all_values, [&](Value value) {
    const auto& resource = profile.resources[value];
    return !resource.empty() && container.limits.contains(resource) && !turns_off(container, profile, value);
  });
}

std::vector<Dialect> dialects_of(const Pod& pod, const Setting& setting) {
  const auto& catalog = *setting.catalog;
  std::vector<Dialect> dialects;
  const auto is_spoken = [&](const Profile* profile) {
    return std::ranges::find(dialects, profile, &Dialect::profile) != dialects.end();
  };
  const auto add = [&](const Profile* profile) {
    if (!is_spoken(profile)) dialects.push_back({profile, true});
  };

  for (const auto* profile : catalog.enabled()) {
    if (profile->asks_by_annotation() && pod.scheduler == profile->scheduler_name() &&
        (pod.annotations.contains(profile->shares.fraction) || pod.annotations.contains(profile->shares.memory))) {
      add(profile);
    }
  }
  std::vector<std::string_view> ambiguous;
  for (const auto& container : pod.containers) {
    for (const auto& [resource, amount] : container.limits) {
      if (const auto* slicer = catalog.slicer_of(resource); slicer != nullptr && !is_zero(amount)) add(slicer);
      for (const auto& [profile, value] : catalog.uses_of(resource)) {
        if (turns_off(container, *profile, value)) continue;
        if (!profile->used_alone[value] || pod.annotations.contains(profile->percentage_annotation)) {
          add(profile);
        } else if (!includes(ambiguous, resource)) {
          ambiguous.emplace_back(resource);
        }
      }
    }
  }
  for (const auto resource : ambiguous) {
    const auto uses = catalog.uses_of(resource);
    if (std::ranges::none_of(uses, is_spoken, &Catalog::Use::profile)) dialects.push_back(choose(uses, pod, setting));
  }
  // So that the order of a pod's keys decides nothing.
  std::ranges::sort(dialects, {}, &Dialect::profile);
  return dialects;
}

}  // namespace gpugate::devices
