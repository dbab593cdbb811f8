#pragma once

#include "devices/forecast/occupancy.hpp"

namespace gpugate::devices {

/// A card as placement sees it.
struct CardState {
  const Card* card;
  const CardIdentity* identity;
  CardUsage use;
};

struct Weights {
  double slots = 1;
  double cores = 1;
  double memory = 1;
};

/// How full a card or a node is: 10 for each of slots, cores and memory that is used up.
double load(const CardUsage& used, const CardUsage& total, const Weights& weights = {});

/// The order in which a scheduler tries cards. It is a strict weak order, as sorting requires.
struct CardOrder {
  std::vector<SortKey> keys;
  Weights weights;

  bool operator()(const CardState& a, const CardState& b) const;
};

/// The configured policies, as one pod's annotations change them.
struct PlacementPolicy {
  CardOrder cards;
  bool idle_cards_only = false;
  PlacementRules::NodePolicy nodes = PlacementRules::NodePolicy::none;
  std::vector<std::string> warnings;  // of words that the scheduler does not know
};

/// The rules must have a card order.
PlacementPolicy policy_for(const StringMap& annotations, const PlacementRules& rules, bool numa_bind);

}  // namespace gpugate::devices
