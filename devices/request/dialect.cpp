#include "devices/request/dialect.hpp"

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

/// Only a register or a pool is there for the scheduler's sake. Capacity would be there without it too.
bool has_listed_node(const api::Pod& pod, const Profile& profile, const Inventory& inventory) {
  return std::ranges::any_of(inventory.groups(profile), [&](const ShapeGroup& group) {
    return group.shape()->origin == Origin::listed && group.first_match(pod.nodes) != nullptr;
  });
}

/// What a pod's limits say about its dialects.
struct Signs {
  std::vector<const Profile*> proven;
  std::vector<std::string_view> counts;  // those that any scheduler could place, and so prove nothing

  void prove(const Profile* profile) {
    if (!includes(proven, profile)) proven.push_back(profile);
  }

  void read(const api::Container& container, const Catalog& catalog) {
    for (const auto& [resource, amount] : container.limits) {
      if (const auto* slicer = catalog.slicer_of(resource); slicer != nullptr && !is_zero(amount)) prove(slicer);
      for (const auto& [profile, value] : catalog.uses_of(resource)) {
        if (turns_off(container, *profile, value)) continue;
        // Every node has room for a zero, whether it knows the resource or not.
        if (!profile->keys.used_alone[value] && !is_zero(amount)) {
          prove(profile);
          continue;
        }
        const auto& count = profile->resource(Value::count);
        const std::string_view name = count.empty() ? resource : count;
        if (!includes(counts, name)) counts.push_back(name);
      }
    }
  }
};

Service service_of_proven(const api::Pod& pod, const Profile& profile, const RequestContext& context) {
  // Other schedulers read the leading one's limits in their own ways. Nobody else reads Volcano's.
  const bool goes_elsewhere = context.routing == Routing::none && !pod.names_scheduler(profile.scheduler_name());
  return goes_elsewhere && context.catalog->is_led(profile) ? Service::foreign : Service::own;
}

/// The dialect of a count that goes to no sharing scheduler.
Dialect unrouted(std::span<const Catalog::ResourceUse> uses) {
  const auto plain = std::ranges::find_if(uses, [](const auto& use) { return use.profile->scheduler_name().empty(); });
  return plain != uses.end() ? Dialect{plain->profile, Service::own} : Dialect{uses.front().profile, Service::stock};
}

/// `scheduler` is the one that the pod is bound for already.
Dialect choose(std::span<const Catalog::ResourceUse> uses, const api::Pod& pod, std::string_view scheduler,
               const RequestContext& context) {
  const bool may_route = context.routing == Routing::any && pod.nodes.node_name.empty() && scheduler.empty();
  for (const auto& use : uses) {
    const auto own = use.profile->scheduler_name();
    if (own.empty()) continue;
    if (own == scheduler || pod.names_scheduler(own)) return {use.profile, Service::own};
    if (may_route && has_listed_node(pod, *use.profile, *context.inventory)) return {use.profile, Service::own, true};
  }
  return unrouted(uses);
}

bool needs_scheduler(const Dialect& dialect) {
  return dialect.service == Service::own && !dialect.profile->scheduler_name().empty();
}

std::vector<Dialect> settle(const api::Pod& pod, const Signs& signs, const RequestContext& context) {
  std::vector<Dialect> dialects;
  std::string_view scheduler;
  for (const auto* profile : signs.proven) {
    dialects.push_back({profile, service_of_proven(pod, *profile, context)});
    if (needs_scheduler(dialects.back())) scheduler = profile->scheduler_name();
  }
  for (const auto count : signs.counts) {
    const auto uses = context.catalog->uses_of(count);
    const auto is_proven = [&](const Catalog::ResourceUse& use) { return includes(signs.proven, use.profile); };
    if (std::ranges::none_of(uses, is_proven)) dialects.push_back(choose(uses, pod, scheduler, context));
  }
  return dialects;
}

/// A scheduler cannot place a pod that also needs cards which it does not serve.
bool is_routed_in_part(const std::vector<Dialect>& dialects) {
  return std::ranges::any_of(dialects, &Dialect::on_evidence) &&
         !std::ranges::all_of(dialects, [&](const Dialect& dialect) {
           return dialect.on_evidence &&
                  dialect.profile->scheduler_name() == dialects.front().profile->scheduler_name();
         });
}

}  // namespace

bool speaks(const api::Container& container, const Dialect& dialect) {
  const auto& profile = *dialect.profile;
  return !dialect.slices_only && std::ranges::any_of(all_values, [&](Value value) {
    const auto* amount = container.limits.find(profile.resource(value));
    return amount != nullptr && !turns_off(container, profile, value) &&
           (dialect.service == Service::own || !is_zero(*amount));
  });
}

const Profile* sharing_scheduler(const api::Pod& pod, const Catalog& catalog) {
  const auto found = std::ranges::find(catalog.sharers(), pod.scheduler, &Profile::scheduler_name);
  return found == catalog.sharers().end() ? nullptr : *found;
}

std::vector<Dialect> dialects_of(const api::Pod& pod, const RequestContext& context) {
  Signs signs;
  const auto* sharer = sharing_scheduler(pod, *context.catalog);
  if (sharer != nullptr && !sharer->share_among(pod.annotations).empty()) signs.prove(sharer);
  for (const auto& container : pod.containers) signs.read(container, *context.catalog);

  auto dialects = settle(pod, signs, context);
  if (is_routed_in_part(dialects)) dialects = settle(pod, signs, {context.catalog, context.inventory, Routing::proven});
  for (auto& dialect : dialects) {
    dialect.slices_only = dialect.profile->left_alone && std::ranges::any_of(dialects, [&](const Dialect& other) {
                            return !other.profile->left_alone &&
                                   other.profile->resource(Value::count) == dialect.profile->resource(Value::count);
                          });
  }
  // So that the order of a pod's keys decides nothing.
  std::ranges::sort(dialects, {}, &Dialect::profile);
  return dialects;
}

}  // namespace gpugate::devices
