#include "devices/profile/catalog.hpp"

#include <fmt/format.h>

namespace gpugate::devices {
namespace {

void remember(std::vector<std::string>& names, const std::string& name) {
  if (!name.empty() && !includes(names, name)) names.push_back(name);
}

std::vector<std::string> frozen_annotations_of(const Profile& profile) {
  const auto& shares = profile.keys.shares;
  const auto& selectors = profile.keys.selectors;
  std::vector<std::string> keys;
  for (const auto* key :
       {&profile.keys.percentage_annotation, &shares.fraction, &shares.memory, &shares.count, &shares.container,
        &shares.container_request, &shares.container_limit, &selectors.mode, &selectors.numa_bind}) {
    remember(keys, *key);
  }
  for (const auto* list : {&selectors.use_type, &selectors.no_use_type, &selectors.use_uuid, &selectors.no_use_uuid}) {
    for (const auto& key : *list) remember(keys, key);
  }
  for (const auto& rule : profile.mutation.rules) {
    for (const auto& guard : rule.when) remember(keys, guard.subject.annotation);
  }
  return keys;
}

std::vector<std::string> model_labels_of(const std::vector<Profile>& profiles) {
  std::vector<std::string> keys;
  for (const auto& profile : profiles) {
    for (const auto& key : profile.inventory.labels.model) remember(keys, key);
  }
  return keys;
}

/// The resources that pods also use without the scheduler that shares them.
std::vector<std::string> stock_names_of(const std::vector<Profile>& profiles) {
  std::vector<std::string> names;
  for (const auto& profile : profiles) {
    for (const auto& name : profile.keys.stock_resources) remember(names, name);
    for (const auto value : all_values) {
      if (profile.left_alone || profile.keys.used_alone[value]) remember(names, profile.resource(value));
    }
  }
  return names;
}

}  // namespace

ProfileClash::ProfileClash(const Profile& first, const Profile& second, const std::string& resource)
    : std::invalid_argument(
          fmt::format("profiles {} and {} both read the resource {}", first.name, second.name, resource)),
      names{first.name, second.name} {}

Catalog::Catalog(std::vector<Profile> profiles)
    : profiles_(std::move(profiles)),
      leader_(find(leading_profile)),
      stock_names_(stock_names_of(profiles_)),
      model_labels_(model_labels_of(profiles_)) {
  remember(env_names_, std::string(visible_devices()));
  for (auto& profile : profiles_) {
    for (const auto value : all_values) {
      if (!profile.keys.used_alone_given) profile.keys.used_alone[value] = is_stock(profile.resource(value));
    }
    if (!profile.scheduler.name && !profile.left_alone && leader_ != nullptr)
      profile.scheduler.name = leader_->scheduler.name;
    if (profile.quota_of.empty()) profile.quota_of = profile.name;
    if (profile.inventory.cards_from.empty()) profile.inventory.cards_from = {profile.name};
    profile.keys.frozen_annotations = frozen_annotations_of(profile);
    profile.keys.model_labels = model_labels_;
    if (profile.enabled) index(profile);
  }
}

void Catalog::index(const Profile& profile) {
  enabled_.push_back(&profile);
  if (!profile.keys.slice_prefix.empty()) slicers_.push_back(&profile);
  if (profile.asks_by_annotation()) sharers_.push_back(&profile);
  if (profile.asks_by_annotation() || !profile.keys.percentage_annotation.empty())
    annotation_readers_.push_back(&profile);
  if (profile.mutation.overwrite_env && !profile.mutation.env.visible_devices.empty()) hiders_.push_back(&profile);
  for (const auto& name : profile.scheduler.helper_namespaces) remember(helper_namespaces_, name);
  for (const auto value : all_values) {
    const auto& resource = profile.resource(value);
    if (resource.empty()) continue;
    auto& uses = uses_[resource];
    for (const auto& other : uses) {
      if (!profile.keys.used_alone[value] || !other.profile->keys.used_alone[other.value]) {
        throw ProfileClash(*other.profile, profile, resource);
      }
    }
    uses.push_back({&profile, value});
    remember(resource_names_, resource);
  }
  for (const auto* name : {&profile.mutation.env.core_policy, &profile.mutation.env.disable_control,
                           &profile.mutation.env.visible_devices}) {
    remember(env_names_, *name);
  }
  for (const auto& rule : profile.mutation.rules) {
    const auto* write = std::get_if<WriteText>(&rule.action);
    if (write != nullptr && write->is_env) remember(env_names_, write->key);
  }
}

const Profile* Catalog::find(std::string_view name) const {
  const auto found = std::ranges::find(profiles_, name, &Profile::name);
  return found == profiles_.end() ? nullptr : &*found;
}

std::span<const Catalog::ResourceUse> Catalog::uses_of(std::string_view resource) const {
  const auto* uses = lookup(uses_, resource);
  return uses != nullptr ? *uses : std::span<const ResourceUse>{};
}

const Profile* Catalog::slicer_of(std::string_view resource) const {
  const auto found =
      std::ranges::find_if(slicers_, [&](const auto* p) { return resource.starts_with(p->keys.slice_prefix); });
  return found == slicers_.end() ? nullptr : *found;
}

}  // namespace gpugate::devices
