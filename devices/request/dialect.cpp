#include "devices/request/dialect.hpp"

#include "devices/request/container_readers.hpp"

namespace gpugate::devices {
namespace {

bool is_zero(std::string_view text) {
  // However small a quantity is, it rounds up.
  if (text.empty() || (text.front() >= '1' && text.front() <= '9')) return false;
  const auto quantity = api::parse_quantity(text);
  return quantity && quantity->value.zero();
}

bool turns_off(const api::Container& container, const Profile& profile, Value value) {
  if (profile.keys.used_alone[value] && is_zero(container.limits.value(profile.resource(value)))) return true;
  // Where cores alone ask for a device, they do so whatever the count says.
  const bool stands_alone = value != Value::count && profile.keys.used_alone[value];
  return !stands_alone && is_zero(container.limits.value(profile.resource(Value::count)));
}

/// Any scheduler can place a pod whose only sign of a dialect is a zero, and it then gets whole cards. So a zero counts
/// only on a pod that is bound for the dialect's own scheduler.
bool zero_counts(const api::Pod& pod, const Profile& profile, const RequestContext& context) {
  return !profile.keys.used_alone[Value::count] || pod.scheduler == profile.scheduler_name() ||
         (context.routable && pod.nodes.node_name.empty());
}

bool has_managed_node(const api::Pod& pod, const Profile& profile, const Inventory& inventory) {
  // Only an annotation is written for the scheduler. Capacity would be there without it too.
  const bool nodes_are_evidence = !profile.inventory.annotation.empty();
  const auto matching_pool = [&](const auto& entry) {
    const GpuNode& node = *entry.second;
    return node.presence == GpuNode::Presence::pool && pod.nodes.accepts(node.name, node.labels);
  };
  return std::ranges::any_of(inventory.groups(profile), [&](const ShapeGroup& group) {
    return nodes_are_evidence ? group.first_match(pod.nodes) != nullptr
                              : std::ranges::any_of(group.nodes(), matching_pool);
  });
}

bool is_managed(const api::Pod& pod, const Profile& profile, const RequestContext& context) {
  if (profile.scheduler_name().empty()) return false;
  return pod.scheduler == profile.scheduler_name() ||
         (context.routable && pod.nodes.node_name.empty() && has_managed_node(pod, profile, *context.inventory));
}

/// Settles a resource that is also used without a scheduler: evidence first, then the profile that needs none.
Dialect choose(std::span<const Catalog::ResourceUse> uses, const api::Pod& pod, const RequestContext& context) {
  Dialect chosen{uses.front().profile, false};
  for (const auto& use : uses) {
    if (is_managed(pod, *use.profile, context)) return {use.profile, true};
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

  void read(const api::Pod& pod, const api::Container& container, const RequestContext& context) {
    const auto& catalog = *context.catalog;
    for (const auto& [resource, amount] : container.limits) {
      if (const auto* slicer = catalog.slicer_of(resource); slicer != nullptr && !is_zero(amount)) prove(slicer);
      for (const auto& use : catalog.uses_of(resource)) {
        if (!turns_off(container, *use.profile, use.value)) weigh(pod, use, amount, context);
      }
    }
  }

  void weigh(const api::Pod& pod, const Catalog::ResourceUse& use, std::string_view amount,
             const RequestContext& context) {
    const auto& [profile, value] = use;
    const auto& resource = profile->resource(value);
    const bool any_amount = zero_counts(pod, *profile, context);
    if (!any_amount && is_zero(amount)) return;
    const auto* percentage = pod.annotations.find(profile->keys.percentage_annotation);
    if (!profile->keys.used_alone[value] ||
        (percentage != nullptr && (any_amount || parse_percentage(*percentage) != 0))) {
      prove(profile);
    } else if (!includes(ambiguous, resource)) {
      ambiguous.emplace_back(resource);
    }
  }
};

}  // namespace

bool speaks(const api::Container& container, const Profile& profile) {
  return std::ranges::any_of(all_values, [&](Value value) {
    const auto& resource = profile.resource(value);
    return !resource.empty() && container.limits.contains(resource) && !turns_off(container, profile, value);
  });
}

const Profile* sharing_scheduler(const api::Pod& pod, const Catalog& catalog) {
  const auto found = std::ranges::find(catalog.sharers(), pod.scheduler, &Profile::scheduler_name);
  return found == catalog.sharers().end() ? nullptr : *found;
}

std::vector<Dialect> dialects_of(const api::Pod& pod, const RequestContext& context) {
  const auto& catalog = *context.catalog;
  Signs signs;
  const auto* sharer = sharing_scheduler(pod, catalog);
  if (sharer != nullptr && (pod.annotations.contains(sharer->keys.shares.fraction) ||
                            pod.annotations.contains(sharer->keys.shares.memory))) {
    signs.prove(sharer);
  }
  for (const auto& container : pod.containers) signs.read(pod, container, context);

  auto& dialects = signs.proven;
  for (const auto resource : signs.ambiguous) {
    const auto uses = catalog.uses_of(resource);
    if (std::ranges::any_of(uses, [&](const Catalog::ResourceUse& use) { return signs.proves(use.profile); })) continue;
    dialects.push_back(choose(uses, pod, context));
  }
  // So that the order of a pod's keys decides nothing.
  std::ranges::sort(dialects, {}, &Dialect::profile);
  return std::move(dialects);
}

}  // namespace gpugate::devices
