#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/string_map.hpp"
#include "devices/profile/rules.hpp"

namespace gpugate::devices {

inline constexpr std::int64_t most_cards = 1024;
inline constexpr std::int64_t largest_card_mib = std::int64_t{1} << 24U;

/// A size into which a card can be cut on demand.
struct SliceSize {
  std::int64_t memory_mib = 0;
  std::int64_t copies = 1;
  std::int64_t cores = 0;  // 0 if the slice leaves the cores as they were asked for
  std::int64_t width = 0;
  bool operator==(const SliceSize&) const = default;
};

/// How nodes publish their cards.
struct InventorySource {
  enum class Format : std::uint8_t { none, records, labels, capacity, slice_table };
  struct Geometry {
    std::vector<std::string> models;
    std::vector<SliceSize> slices;
  };
  struct Labels {
    std::string count, replicas, memory, model, partitioned, strategy;
  };

  std::vector<std::string> cards_from;  // the profiles whose sources it uses, in order
  Format format = Format::none;
  std::string annotation;
  std::string cordon_annotation;
  std::vector<std::string> columns{"id", "slots", "memory", "cores", "model", "numa", "health", "index", "mode"};
  std::size_t required_columns = 7;
  StringMap fields{{"id", "id"},         {"slots", "count"}, {"memory", "devmem"},
                   {"cores", "devcore"}, {"model", "type"},  {"numa", "numa"},
                   {"health", "health"}, {"index", "index"}, {"mode", "mode"}};
  bool memory_in_units = false;
  bool ignore_cores = false;
  std::vector<Geometry> geometries;
  Labels labels;
  bool counted_by_cores = false;
  std::int64_t memory_mib = 0;
  std::string id_infix;
};

/// The pod annotations that pick cards.
struct SelectorKeys {
  std::vector<std::string> use_type, no_use_type, use_uuid, no_use_uuid;
  std::string mode;
  std::string numa_bind;
  /// Type items are not trimmed, a use list hides the no-use list, and the mode must be equal rather than contained.
  bool literal = false;
};

/// The pod annotations that ask for a share, in a dialect that has no resources.
struct ShareKeys {
  std::string fraction, memory, count, container;
  std::string excludes;  // the resource that cannot be combined with a share
};

/// What the scheduler writes on a pod that it has placed.
struct AllocationKeys {
  std::string record;
  std::string node;
  std::string group_label;
  std::vector<std::string> others;
};

enum class SortKey : std::uint8_t {
  most_loaded,
  least_loaded,
  most_memory,
  least_memory,
  fewest_sharers,
  highest_numa,
  lowest_numa,
  highest_index,
  lowest_index,
};

struct PlacementRules {
  enum class NodePolicy : std::uint8_t { none, binpack, spread };
  enum class NodeScore : std::uint8_t { load, chosen_cards, idle_cards };

  std::map<std::string, std::vector<SortKey>, std::less<>> card_orders;  // empty: there is no forecast
  std::string card_policy;
  NodePolicy node_policy = NodePolicy::none;
  NodeScore node_score = NodeScore::load;
  std::string card_policy_annotation, node_policy_annotation, weights_annotation;
  bool checks_health = true;
};

struct EnvNames {
  std::string core_policy, disable_control, visible_devices, no_devices;
};

enum class QueueKind : std::uint8_t { none, volcano, kai };

/// The limits and annotations with which a pod asks.
struct RequestKeys {
  PerValue<std::string> resources;
  PerValue<bool> used_alone;  // also used without this scheduler, so no proof of the dialect
  std::string slice_prefix;
  std::string percentage_annotation;
  ShareKeys shares;
  SelectorKeys selectors;
  /// The annotations that set a pod's size or pick its cards. The catalog gathers them from the other settings.
  std::vector<std::string> frozen_annotations;
};

/// What the written figures count.
struct Units {
  std::int64_t memory_unit_mib = 1;
  std::int64_t memory_factor = 1;
  std::int64_t cores_per_device = 100;
  std::int64_t card_memory_step = 1;
  bool reads_byte_suffixes = false;
  bool count_is_slice_width = false;
  bool small_memory_is_gib = false;
};

/// What stands in for a figure that a container or a node leaves out.
struct Defaults {
  std::int64_t count = 1;
  std::int64_t memory_mib = 0;
  std::int64_t cores = 0;
  bool whole_card_takes_all_cores = false;
  std::int64_t card_mib = 81920;
};

/// How a pod is prepared for the scheduler.
struct Mutation {
  std::vector<Rule> rules;
  bool rewrite_percentage = false;
  std::string runtime_class;
  std::string core_policy;
  bool overwrite_env = false;
  EnvNames env;
};

/// What a pod of this dialect may have.
struct Allowed {
  bool init_containers = true;
  bool node_name = false;
  bool privileged = false;
};

/// The scheduler that hands out the cards.
struct Scheduler {
  std::optional<std::string> name;  // not given: the one that the other profiles share
  std::vector<std::string> helper_namespaces;
  QueueKind queues = QueueKind::none;
  bool shares_whole_cards = false;
  PlacementRules placement;
  AllocationKeys allocation;
};

/// One dialect: a way of asking for one kind of accelerator. docs/accelerators.md explains each setting.
struct Profile {
  std::string name;
  bool enabled = true;
  std::string quota_of;  // the profile whose quota keys count it

  RequestKeys keys;
  Units units;
  Defaults defaults;
  Mutation mutation;
  Allowed allowed;
  Scheduler scheduler;
  InventorySource inventory;

  /// MiB for each unit of written memory.
  [[nodiscard]] std::int64_t unit_mib() const { return units.memory_unit_mib * units.memory_factor; }
  /// The same for memory that the scheduler and its device plugin write.
  [[nodiscard]] std::int64_t register_unit_mib() const { return inventory.memory_in_units ? unit_mib() : 1; }
  [[nodiscard]] const std::string& resource(Value value) const { return keys.resources[value]; }
  [[nodiscard]] std::string_view scheduler_name() const {
    return scheduler.name ? *scheduler.name : std::string_view{};
  }
  [[nodiscard]] bool asks_by_annotation() const { return !keys.shares.fraction.empty(); }
};

}  // namespace gpugate::devices
