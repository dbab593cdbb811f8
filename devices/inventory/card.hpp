#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "api/selectors.hpp"
#include "base/string_map.hpp"
#include "devices/profile/profile.hpp"

namespace gpugate::devices {

/// What does not change about a card, its identity aside.
struct Card {
  std::string model{};
  std::int64_t memory_mib = 0;  // 0 if the node does not say
  std::int64_t cores = 100;
  std::int64_t slots = most_cards;
  std::int64_t replicas = 1;  // how many devices a time-slicing or MPS plugin makes of it
  std::int64_t numa = 0;
  std::int64_t index = 0;
  std::string mode{};
  std::string slice{};             // the resource, if this is a fixed MIG slice
  std::string cut_from{};          // the model of such a slice's card
  std::vector<SliceSize> sizes{};  // ascending, if it is cut on demand
  bool operator==(const Card&) const = default;

  /// The model that limits go by. Empty if the node does not say.
  [[nodiscard]] const std::string& product() const { return slice.empty() ? model : cut_from; }

  /// The same but for its place in the node.
  [[nodiscard]] bool is_like(const Card& other) const {
    const auto traits = [](const Card& card) {
      return std::tie(card.memory_mib, card.cores, card.slots, card.replicas, card.model, card.mode, card.slice,
                      card.sizes);
    };
    return traits(*this) == traits(other);
  }
};

/// Whether a node is a MIG node, and under which strategy.
enum class Partitioning : std::uint8_t { none, single, mixed, other };

/// How a dialect came to know of a node's cards.
enum class Origin : std::uint8_t {
  listed,    // by a register or a pool, which shows that its scheduler serves the node
  counted,   // from what the node offers, which says nothing of who serves it
  stock,     // the same, but its scheduler needs a register and so cannot see them
  borrowed,  // from another scheduler's register
};

/// A node's cards, largest first. Large clusters have few shapes, and price depends on nothing else.
struct Shape {
  std::vector<Card> cards;
  Partitioning partitioning = Partitioning::none;
  Origin origin = Origin::listed;
  bool awaits_labels = false;  // the node is new, and has not given its cards' size yet
  bool operator==(const Shape&) const = default;
};

struct CardIdentity {
  std::string id;
  bool healthy = true;  // and not cordoned
  bool operator==(const CardIdentity&) const = default;
};

struct ListedCard {
  Card card;
  CardIdentity identity;
};

/// Who a node's cards are, in its shape's order. Cards that are merely numbered cost no memory each: to one dialect,
/// a node that another shares out looks like a hundred of them.
class CardIds {
 public:
  using List = std::vector<CardIdentity>;

  CardIds() = default;
  CardIds(List identities, const Shape& shape);

  [[nodiscard]] std::shared_ptr<const List> list(const Shape& shape) const;
  bool operator==(const CardIds& other) const;

 private:
  std::shared_ptr<const List> listed_;  // null if all are healthy, and each is named by the prefix and its index
  std::string prefix_;
};

/// The cards that one node offers to one dialect.
struct NodeCards {
  const Profile* profile = nullptr;
  std::shared_ptr<const Shape> shape;
  CardIds ids;

  [[nodiscard]] std::shared_ptr<const CardIds::List> identities() const { return ids.list(*shape); }
  bool operator==(const NodeCards& other) const {
    return profile == other.profile && *shape == *other.shape && ids == other.ids;
  }
};

/// What the labels of a node that offers no card say that it has. Its plugin may be starting.
struct DormantCards {
  const Profile* family = nullptr;
  std::string model;
  bool operator==(const DormantCards&) const = default;
};

struct GpuNode {
  enum class Presence : std::uint8_t {
    present,
    lingering,  // it has lost its cards, perhaps only for a driver upgrade
    pool,       // an autoscaler could bring it
  };

  std::string name;
  StringMap labels;
  Presence presence = Presence::present;
  std::vector<api::Taint> taints;  // those that keep pods away, a cordon included
  std::vector<NodeCards> offers;
  StringMap allocatable{};  // CPU, memory and extended resources
  DormantCards dormant{};

  [[nodiscard]] const NodeCards* cards_for(const Profile& profile) const {
    const auto found = std::ranges::find(offers, &profile, &NodeCards::profile);
    return found == offers.end() ? nullptr : &*found;
  }
  bool operator==(const GpuNode&) const = default;
};

}  // namespace gpugate::devices
