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

/// What a pod's limits say about its dialect.
struct Signs {
  std::vector<Dialect> proven;
  std::vector<std::string_view> ambiguous;  // resources that prove nothing by themselves

  [[nodiscard]] bool proves(const Profile* profile) const {
    return std::ranges::find(proven, profile, &Dialect::profile) != proven.end();
  }

  void prove(const Profile* profile) {
    if (!proves(profile)) proven.push_back({profile, true});
  }

  void read(const Pod& pod, const Container& container, const Catalog& catalog) {
    for (const auto& [resource, amount] : container.limits) {
      if (const auto* slicer = catalog.slicer_of(resource); slicer != nullptr && !is_zero(amount)) prove(slicer);
      for (const auto& [profile, value] : catalog.uses_of(resource)) {
        if (turns_off(container, *profile, value)) continue;
        if (!profile->used_alone[value] || pod.annotations.contains(profile->percentage_annotation)) {
          prove(profile);
        } else if (!includes(ambiguous, resource)) {
          ambiguous.emplace_back(resource);
        }
      }
    }
  }
};

}  // namespace

bool speaks(const Container& container, const Profile& profile) {
  return std::ranges::any_of(all_values, [&](Value value) {
    const auto& resource = profile.resources[value];
    return !resource.empty() && container.limits.contains(resource) && !turns_off(container, profile, value);
  });
}

const Profile* sharing_scheduler(const Pod& pod, const Catalog& catalog) {
  const auto found = std::ranges::find_if(catalog.enabled(), [&](const Profile* profile) {
    return profile->asks_by_annotation() && pod.scheduler == profile->scheduler_name();
  });
  return found == catalog.enabled().end() ? nullptr : *found;
}

std::vector<Dialect> dialects_of(const Pod& pod, const Setting& setting) {
  const auto& catalog = *setting.catalog;
  Signs signs;
  const auto* sharer = sharing_scheduler(pod, catalog);
  if (sharer != nullptr &&
      (pod.annotations.contains(sharer->shares.fraction) || pod.annotations.contains(sharer->shares.memory))) {
    signs.prove(sharer);
  }
  for (const auto& container : pod.containers) signs.read(pod, container, catalog);

  auto& dialects = signs.proven;
  for (const auto resource : signs.ambiguous) {
    const auto uses = catalog.uses_of(resource);
    if (std::ranges::any_of(uses, [&](const Catalog::Use& use) { return signs.proves(use.profile); })) continue;
    dialects.push_back(choose(uses, pod, setting));
  }
  // So that the order of a pod's keys decides nothing.
  std::ranges::sort(dialects, {}, &Dialect::profile);
  return std::move(dialects);
}

}  // namespace gpugate::devices
