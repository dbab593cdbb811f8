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
inline constexpr std::int64_t most_replicas = std::int64_t{1} << 20U;  // of one card
inline constexpr std::int64_t largest_card_mib = std::int64_t{1} << 24U;

/// A size into which a card can be cut on demand.
struct SliceSize {
  std::int64_t memory_mib = 0;
  std::int64_t copies = 1;
  std::int64_t cores = 0;  // 0 if the slice leaves the cores as they were asked for
  std::int64_t width = 0;
  std::vector<std::int64_t> places{};  // where on the card it can lie, as bit masks in the order they are tried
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
    std::vector<std::string> count, replicas, memory, memory_gib, model, slice;  // the first that a node has counts
    std::string partitioned, strategy;
    std::string slice_infix;     // in a model's name, before the slice that each device is
    std::string renamed_suffix;  // of a resource whose replicas have a name of their own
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
  std::string model_prefix;  // what the register puts before the driver's name for a card

  [[nodiscard]] bool has_register() const { return format == Format::records || format == Format::slice_table; }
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
  std::string container_request, container_limit;  // in bytes; a * stands for the container's name
  std::string excludes;                            // the resource that cannot be combined with a share
};

/// What the scheduler writes on a pod that it has placed.
struct AllocationKeys {
  std::string record;
  std::string node;
  std::string slices;  // where on their cards its slices lie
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
  /// The names that the vendor's own plugin serves. Unless `used_alone` is given, it follows from them.
  std::vector<std::string> stock_resources;
  bool used_alone_given = false;
  std::string slice_prefix;
  std::string percentage_annotation;
  ShareKeys shares;
  SelectorKeys selectors;
  /// The annotations that set a pod's size or pick its cards. The catalog gathers them from the other settings.
  /// A * stands for any text.
  std::vector<std::string> frozen_annotations;
  /// The node labels that name a model. The catalog gathers them from all profiles, since dialects share labellers.
  std::vector<std::string> model_labels;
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
  std::int64_t card_mib = 81920;      // a guess, for pods that exist already
  std::int64_t unknown_card_mib = 0;  // the operator's word, on which new pods may be admitted too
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
  bool books_slice_cores = false;   // in place of the cores that were asked for
  bool one_slice_per_card = false;  // for each container
  PlacementRules placement;
  AllocationKeys allocation;
};

/// One dialect: a way of asking for one kind of accelerator. docs/accelerators.md explains each setting.
struct Profile {
  std::string name;
  bool enabled = true;
  std::string quota_of;      // the profile whose quota keys count it
  bool left_alone = false;   // its pods run under any scheduler just as they are written
  bool gives_way = false;    // to a configured profile that has its name or one of its resources
  bool counts_only = false;  // its nodes are not expected to give a size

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
  /// Whether its pods can get the cards that count under that profile's quota keys. Registers with one prefix list one
  /// vendor's cards.
  [[nodiscard]] bool uses_cards_of(const Profile& family) const {
    return quota_of == family.name ||
           (!inventory.model_prefix.empty() && inventory.model_prefix == family.inventory.model_prefix);
  }
  /// Those that ask for a share.
  [[nodiscard]] std::vector<std::string> share_annotations() const;
  /// The first of a pod's annotations that asks for a share. Empty if none does.
  [[nodiscard]] std::string_view share_among(const StringMap& annotations) const;
  /// Those of a pod's annotations that may not change, in the order of their keys.
  [[nodiscard]] std::map<std::string_view, std::string_view> frozen_among(const StringMap& annotations) const;
};

}  // namespace gpugate::devices
