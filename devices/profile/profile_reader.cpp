#include "devices/profile/profile_reader.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/json/section.hpp"
#include "base/text.hpp"

namespace gpugate::devices {
namespace {

constexpr std::int64_t largest_factor = 1 << 20;

void read_resources(const Field& field, Profile& profile) {
  Section section(field);
  for (const auto value : all_values) {
    const std::string key(value_names.at(static_cast<std::size_t>(value)));
    section.read(key, profile.keys.resources[value]);
    const auto& name = profile.keys.resources[value];
    if (!name.empty() && name.find('/') == std::string::npos)
      field[key].fail("expected a name such as example.com/gpu");
  }
  section.read("slicePrefix", profile.keys.slice_prefix);
  section.done();
}

InventorySource::Geometry read_geometry(const Field& field) {
  field.allow_only({"models", "slices"});
  InventorySource::Geometry geometry{field["models"].strings(), {}};
  for (const auto& [size, copies] : field["slices"].members()) {
    const auto mib = parse_digits(size).value_or(0);
    if (mib < 1 || mib > largest_card_mib) field["slices"].fail("expected sizes in MiB as keys");
    geometry.slices.push_back({mib, copies.integer_in(1, most_cards)});
  }
  std::ranges::sort(geometry.slices, {}, &SliceSize::memory_mib);
  return geometry;
}

void read_record_layout(Section& section, InventorySource& source) {
  const auto known = InventorySource{}.columns;
  section.read("columns", source.columns);
  for (const auto& column : section["columns"].items()) {
    if (!includes(known, column.scalar())) column.fail(fmt::format("expected one of {}", fmt::join(known, ", ")));
  }
  section.read("requiredColumns", source.required_columns, 1, static_cast<std::int64_t>(source.columns.size()));
  source.required_columns = std::min(source.required_columns, source.columns.size());
  section["fields"].allow_only(known);
  for (const auto& [key, name] : section["fields"].string_map()) source.fields.add(key, name);
}

void read_labels(const Field& field, InventorySource::Labels& labels) {
  Section section(field);
  const auto read_keys = [&](const std::string& name, std::vector<std::string>& keys) {
    if (const auto given = section[name]; given.present())
      keys = given.is_list() ? given.strings() : std::vector{given.scalar()};
  };
  read_keys("count", labels.count);
  read_keys("replicas", labels.replicas);
  read_keys("memory", labels.memory);
  read_keys("memoryGiB", labels.memory_gib);
  read_keys("model", labels.model);
  read_keys("slice", labels.slice);
  section.read("partitioned", labels.partitioned);
  section.read("strategy", labels.strategy);
  section.read("sliceInfix", labels.slice_infix);
  section.read("renamedSuffix", labels.renamed_suffix);
  section.done();
}

void read_inventory(const Field& field, InventorySource& source) {
  using enum InventorySource::Format;
  Section section(field);
  if (const auto format = section["format"]; format.present()) {
    constexpr std::array formats{none, records, records, labels, capacity, slice_table};
    source.format = formats.at(format.choice({"none", "json", "csv", "labels", "capacity", "sliceTable"}));
  }
  section.read("annotation", source.annotation);
  section.read("cordonAnnotation", source.cordon_annotation);
  read_record_layout(section, source);
  section.read("memoryInUnits", source.memory_in_units);
  section.read("ignoreCores", source.ignore_cores);
  section.read("countedByCores", source.counted_by_cores);
  section.read("memoryMiB", source.memory_mib, 0, largest_card_mib);
  section.read("idInfix", source.id_infix);
  if (section["geometries"].present()) source.geometries.clear();
  for (const auto& item : field["geometries"].items()) source.geometries.push_back(read_geometry(item));

  section.read("modelPrefix", source.model_prefix);
  read_labels(section["labels"], source.labels);
  section.done();
  if (source.has_register() && source.annotation.empty()) {
    field.fail("annotation is missing");
  }
}

void read_placement(const Field& field, PlacementRules& rules) {
  Section section(field);
  for (const auto& [word, keys] : section["cardOrders"].members()) {
    auto& order = rules.card_orders[std::string(word)];
    order.clear();
    for (const auto& key : keys.items()) {
      order.push_back(
          static_cast<SortKey>(key.choice({"mostLoaded", "leastLoaded", "mostMemory", "leastMemory", "fewestSharers",
                                           "highestNuma", "lowestNuma", "highestIndex", "lowestIndex"})));
    }
    if (order.empty()) field.fail("a card order needs at least one key");
  }
  section.read("cardPolicy", rules.card_policy);
  section.read("nodePolicy", rules.node_policy, {"none", "binpack", "spread"});
  section.read("nodeScore", rules.node_score, {"load", "chosenCards", "idleCards"});
  section.read("cardPolicyAnnotation", rules.card_policy_annotation);
  section.read("nodePolicyAnnotation", rules.node_policy_annotation);
  section.read("weightsAnnotation", rules.weights_annotation);
  section.read("checksHealth", rules.checks_health);
  section.done();
  if (!rules.card_orders.empty() && !rules.card_orders.contains(rules.card_policy)) {
    std::vector<std::string> words;
    words.reserve(rules.card_orders.size());
    for (const auto& order : rules.card_orders) words.push_back(order.first);
    (field["cardPolicy"].present() ? field["cardPolicy"] : field)
        .fail(fmt::format("expected a cardPolicy among {}, found \"{}\"", fmt::join(words, ", "),
                          excerpt(rules.card_policy)));
  }
}

void read_pod_keys(Section& top, Profile& profile) {
  Section selectors(top["selectors"]);
  selectors.read("useType", profile.keys.selectors.use_type);
  selectors.read("noUseType", profile.keys.selectors.no_use_type);
  selectors.read("useUuid", profile.keys.selectors.use_uuid);
  selectors.read("noUseUuid", profile.keys.selectors.no_use_uuid);
  selectors.read("mode", profile.keys.selectors.mode);
  selectors.read("numaBind", profile.keys.selectors.numa_bind);
  selectors.read("literal", profile.keys.selectors.literal);
  selectors.done();

  Section shares(top["shares"]);
  shares.read("fraction", profile.keys.shares.fraction);
  shares.read("memory", profile.keys.shares.memory);
  shares.read("count", profile.keys.shares.count);
  shares.read("container", profile.keys.shares.container);
  shares.read("containerRequest", profile.keys.shares.container_request);
  shares.read("containerLimit", profile.keys.shares.container_limit);
  shares.read("excludes", profile.keys.shares.excludes);
  shares.done();

  Section allocation(top["allocation"]);
  allocation.read("record", profile.scheduler.allocation.record);
  allocation.read("node", profile.scheduler.allocation.node);
  allocation.read("slices", profile.scheduler.allocation.slices);
  allocation.read("groupLabel", profile.scheduler.allocation.group_label);
  allocation.read("others", profile.scheduler.allocation.others);
  allocation.done();

  Section env(top["env"]);
  env.read("corePolicy", profile.mutation.env.core_policy);
  env.read("disableControl", profile.mutation.env.disable_control);
  env.read("visibleDevices", profile.mutation.env.visible_devices);
  env.read("noDevices", profile.mutation.env.no_devices);
  env.done();
}

void read_units(Section& top, Profile& profile) {
  top.read("memoryUnitMiB", profile.units.memory_unit_mib, 1, largest_factor);
  top.read("memoryFactor", profile.units.memory_factor, 1, largest_factor);
  top.read("coresPerDevice", profile.units.cores_per_device, 1, largest_factor);
  top.read("cardMemoryStep", profile.units.card_memory_step, 1, largest_factor);
  top.read("assumedMemoryMiB", profile.defaults.card_mib, 1, largest_card_mib);
  top.read("unknownCardMiB", profile.defaults.unknown_card_mib, 1, largest_card_mib);
  top.read("defaultCount", profile.defaults.count, 0, most_cards);
  top.read("defaultMemory", profile.defaults.memory_mib, 0, largest_card_mib);
  top.read("defaultCores", profile.defaults.cores, 0, profile.units.cores_per_device);
  top.read("wholeCardTakesAllCores", profile.defaults.whole_card_takes_all_cores);
  top.read("rewritePercentage", profile.mutation.rewrite_percentage);
  top.read("readsByteSuffixes", profile.units.reads_byte_suffixes);
  top.read("countIsSliceWidth", profile.units.count_is_slice_width);
  top.read("smallMemoryIsGiB", profile.units.small_memory_is_gib);
  top.read("sharesWholeCards", profile.scheduler.shares_whole_cards);
  top.read("booksSliceCores", profile.scheduler.books_slice_cores);
  top.read("oneSlicePerCard", profile.scheduler.one_slice_per_card);
}

/// A rule that patches a resource with no name would make a pod that the API server cannot store.
void check_patched_resources(const Field& document, const Profile& profile) {
  const auto need = [&](Value value) {
    if (!profile.keys.resources[value].empty()) return;
    document.fail(fmt::format("resources.{} is missing", value_names.at(static_cast<std::size_t>(value))));
  };
  const bool may_lack_count = profile.asks_by_annotation() || (profile.left_alone && profile.defaults.count == 0);
  if (!may_lack_count) need(Value::count);
  if (!profile.keys.percentage_annotation.empty()) need(Value::percentage);
  if (profile.mutation.rewrite_percentage) need(Value::memory);
  if (profile.defaults.whole_card_takes_all_cores) need(Value::cores);
  for (const auto& rule : profile.mutation.rules) {
    if (const auto* round = std::get_if<Round>(&rule.action)) need(round->value);
    if (const auto* assign = std::get_if<Assign>(&rule.action); assign != nullptr && assign->patch) need(assign->value);
  }
}

}  // namespace

void read_profile(const Field& document, Profile& profile) {
  Section top(document);
  top.read("enabled", profile.enabled);
  if (const auto name = top["schedulerName"]; name.present()) profile.scheduler.name = name.scalar();
  top.read("quotaOf", profile.quota_of);
  read_resources(top["resources"], profile);
  top.read("leftAlone", profile.left_alone);
  top.read("givesWay", profile.gives_way);
  top.read("countsOnly", profile.counts_only);
  top.read("stockResources", profile.keys.stock_resources);
  if (top["usedAlone"].present()) {
    profile.keys.used_alone = {};
    profile.keys.used_alone_given = true;
  }
  for (const auto& item : document["usedAlone"].items()) profile.keys.used_alone[read_value(item)] = true;
  top.read("percentageAnnotation", profile.keys.percentage_annotation);
  read_units(top, profile);
  if (const auto rules = top["rules"]; rules.present()) profile.mutation.rules = read_rules(rules);
  top.read("initContainers", profile.allowed.init_containers);
  top.read("allowNodeName", profile.allowed.node_name);
  top.read("allowPrivileged", profile.allowed.privileged);
  top.read("helperNamespaces", profile.scheduler.helper_namespaces);
  top.read("runtimeClassName", profile.mutation.runtime_class);
  if (const auto policy = top["corePolicy"]; policy.present()) {
    profile.mutation.core_policy = policy.choice({"default", "force", "disable"}) == 0 ? "" : policy.scalar();
  }
  top.read("overwriteEnv", profile.mutation.overwrite_env);
  top.read("cardsFrom", profile.inventory.cards_from);
  top.read("queues", profile.scheduler.queues, {"none", "volcano", "kai"});
  read_inventory(top["inventory"], profile.inventory);
  read_placement(top["placement"], profile.scheduler.placement);
  read_pod_keys(top, profile);
  top.done();
  check_patched_resources(document, profile);
}

}  // namespace gpugate::devices
