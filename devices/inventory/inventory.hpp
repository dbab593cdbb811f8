#pragma once

#include <list>
#include <map>
#include <set>
#include <span>
#include <unordered_map>

#include "devices/inventory/card.hpp"

namespace gpugate::devices {

/// All the nodes that offer one shape to one dialect.
class ShapeGroup {
 public:
  using Nodes = std::map<std::string_view, const GpuNode*>;

  explicit ShapeGroup(std::shared_ptr<const Shape> shape) : shape_(std::move(shape)) {}

  [[nodiscard]] const std::shared_ptr<const Shape>& shape() const { return shape_; }
  [[nodiscard]] const Nodes& nodes() const { return nodes_; }

  /// The first node that the constraints accept, or null. A label that no node has is ruled out without a search.
  [[nodiscard]] const GpuNode* first_match(const api::NodeConstraints& constraints, const Nodes& except = {}) const;
  /// Every node that has one of these cards, and rarely another. None if the dialect has no way to name a card.
  [[nodiscard]] Nodes nodes_with_cards(std::span<const std::string> ids) const;

  /// Adds the nodes' values for a label to `values`, and returns how many nodes lack it.
  std::size_t gather_label(const std::string& key, std::set<std::string>& values) const;

  void add(const GpuNode& node, const NodeCards& offer);
  void remove(const GpuNode& node, const NodeCards& offer);

 private:
  [[nodiscard]] bool may_match(const api::NodeConstraints& constraints) const;
  [[nodiscard]] bool may_have(std::string_view key, std::string_view value) const;
  void count_labels(const GpuNode& node, int change);

  std::shared_ptr<const Shape> shape_;
  Nodes nodes_;
  std::unordered_map<std::size_t, int> label_counts_;                 // by hash
  std::unordered_multimap<std::size_t, const GpuNode*> card_owners_;  // by hash of id
};

/// Every node that has cards, grouped by shape so that pricing does not visit each.
class Inventory {
 public:
  Inventory() = default;
  Inventory(const Inventory&) = delete;
  Inventory& operator=(const Inventory&) = delete;
  Inventory(Inventory&&) = default;
  Inventory& operator=(Inventory&&) = default;
  ~Inventory() = default;

  /// Both return whether anything changed.
  bool put(GpuNode node);
  bool erase(const std::string& name);

  [[nodiscard]] const GpuNode* find(std::string_view name) const { return lookup(nodes_, name); }
  [[nodiscard]] const std::map<std::string, GpuNode, std::less<>>& nodes() const { return nodes_; }
  /// The nodes that offer no card, but whose labels name a model. They are not among the others.
  [[nodiscard]] const std::map<std::string, GpuNode, std::less<>>& dormant() const { return dormant_; }
  [[nodiscard]] const std::list<ShapeGroup>& groups(const Profile& profile) const;
  [[nodiscard]] std::set<std::string> models(const Profile& profile) const;
  /// The same by `Card::product`, for one dialect or for all.
  [[nodiscard]] std::set<std::string> products(const Profile* profile = nullptr) const;
  /// The most that one node offers, each replica counted.
  [[nodiscard]] std::int64_t most_devices(const Profile& profile) const;
  /// 0 if no card's size is known.
  [[nodiscard]] std::int64_t largest_mib(const Profile& profile) const;

 private:
  std::map<std::string, GpuNode, std::less<>> nodes_;
  std::map<std::string, GpuNode, std::less<>> dormant_;
  std::map<const Profile*, std::list<ShapeGroup>> groups_;
  std::list<ShapeGroup> no_groups_;
};

}  // namespace gpugate::devices
