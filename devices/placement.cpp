#include "devices/placement.hpp"

#include "devices/card_order.hpp"
#include "devices/portion.hpp"

namespace gpugate::devices {
namespace {

using Seats = std::vector<Seat>;

/// One greedy fit, without backtracking, serves every scheduler. They differ only in their PlacementRules.
class Fitter {
 public:
  Fitter(const Demand& demand, const Policy& policy, Shortage& shortage)
      : demand_(&demand), policy_(&policy), shortage_(&shortage) {}

  /// Adds the pod's use to the seats.
  std::optional<std::vector<Hold>> fit(Seats& seats) const {
    std::vector<Hold> holds;
    std::vector<Hold> init_holds;
    for (const auto& ask : demand_->asks) {
      if (ask.role == Role::init) {
        auto for_a_while = seats;
        if (!fit_ask(ask, for_a_while, init_holds)) return std::nullopt;
      } else if (!fit_ask(ask, seats, holds)) {
        return std::nullopt;
      }
    }
    return holds.empty() ? init_holds : holds;
  }

 private:
  [[nodiscard]] bool is_selected(const Ask& ask, const Seat& seat) const {
    return seat.card->slice == ask.slice && demand_->selection.accepts(*seat.card) &&
           demand_->selection.accepts_id(seat.identity->id);
  }

  [[nodiscard]] std::int64_t free_mib(const Seat& seat) const {
    return usable_mib(*seat.card, *demand_->profile) - seat.use.memory_mib;
  }

  [[nodiscard]] std::optional<Obstacle> obstacle(const Seat& seat, const Portion& wanted) const {
    const auto& card = *seat.card;
    if (!seat.identity->healthy && demand_->host->placement.checks_health) return Obstacle::unhealthy;
    if (seat.use.sharers >= card.slots) return Obstacle::slots;
    if (policy_->idle_cards_only && seat.use.sharers > 0) return Obstacle::not_idle;
    if (wanted.copies == 0 || wanted.memory_mib > std::max<std::int64_t>(free_mib(seat), 0)) return Obstacle::memory;
    if (seat.use.cores + std::max<std::int64_t>(wanted.cores, 1) > card.cores) return Obstacle::cores;
    if (wanted.cores == card.cores && seat.use.sharers > 0) return Obstacle::not_idle;
    return std::nullopt;
  }

  /// How many of the ask's GPUs the card can take now, up to `most`.
  [[nodiscard]] std::int64_t room(Seat seat, const Portion& wanted, std::int64_t most) const {
    if (const auto found = obstacle(seat, wanted)) {
      ++shortage_->cards[*found];
      if (found == Obstacle::memory) shortage_->most_free_mib = std::max(shortage_->most_free_mib, free_mib(seat));
      return 0;
    }
    std::int64_t copies = 0;
    for (; copies < std::min(most, wanted.copies) && !obstacle(seat, wanted); ++copies) {
      seat.use += {1, wanted.memory_mib, wanted.cores};
    }
    return copies;
  }

  bool fit_ask(const Ask& ask, Seats& seats, std::vector<Hold>& holds) const {
    std::ranges::sort(seats, std::cref(policy_->cards));
    std::vector<std::pair<Seat*, Portion>> picks;
    bool any_room = false;
    for (auto& seat : seats) {
      if (std::ssize(picks) == ask.count) break;
      if (!is_selected(ask, seat)) continue;
      if (demand_->selection.numa_bind() && !picks.empty() && picks.back().first->card->numa != seat.card->numa) {
        picks.clear();
      }
      const auto wanted = portion(ask, *seat.card, *demand_->profile);
      const auto copies = room(seat, wanted, ask.count - std::ssize(picks));
      picks.insert(picks.end(), static_cast<std::size_t>(copies), {&seat, wanted});
      any_room |= copies > 0;
    }
    if (std::ssize(picks) < ask.count) {
      if (any_room) ++shortage_->short_nodes;
      return false;
    }
    for (const auto& [seat, taken] : picks) {
      seat->use += {1, taken.memory_mib, taken.cores};
      holds.push_back({seat->identity->id, ask.slice, taken.memory_mib, taken.cores});
    }
    return true;
  }

  const Demand* demand_;
  const Policy* policy_;
  Shortage* shortage_;
};

double node_load(const Seats& seats) {
  Use used;
  Use total;
  for (const auto& seat : seats) {
    used += seat.use;
    total += {seat.card->slots, seat.card->memory_mib, seat.card->cores};
  }
  return load(used, total);
}

double fullness_of_chosen(const Seats& after, const std::vector<Hold>& holds) {
  double sum = 0;
  for (const auto& seat : after) {
    if (seat.card->memory_mib == 0 || std::ranges::find(holds, seat.identity->id, &Hold::card) == holds.end()) continue;
    sum += static_cast<double>(seat.use.memory_mib) / static_cast<double>(seat.card->memory_mib);
  }
  return sum;
}

double idle_cards(const Seats& seats) {
  return static_cast<double>(std::ranges::count_if(seats, [](const Seat& seat) { return seat.use.sharers == 0; }));
}

/// Higher wins.
double node_score(PlacementRules::NodeScore measure, PlacementRules::NodePolicy policy, const Seats& before,
                  const Seats& after, const std::vector<Hold>& holds) {
  if (policy == PlacementRules::NodePolicy::none) return 0;
  const bool binpack = policy == PlacementRules::NodePolicy::binpack;
  switch (measure) {
    case PlacementRules::NodeScore::load:
      return binpack ? node_load(before) : -node_load(before);
    case PlacementRules::NodeScore::chosen_cards:
      return binpack ? fullness_of_chosen(after, holds) : 0;
    case PlacementRules::NodeScore::idle_cards:
      break;
  }
  if (!binpack) return idle_cards(before) / static_cast<double>(before.size());
  const bool joins_a_shared_card = idle_cards(before) - idle_cards(after) < static_cast<double>(holds.size());
  return (joins_a_shared_card ? 2.0 * most_cards : 0.0) - idle_cards(before);
}

bool tolerates(const Pod& pod, const Node& node) {
  // A pod that names its node passes no scheduler.
  return !pod.nodes.node_name.empty() || std::ranges::all_of(node.taints, [&](const Taint& taint) {
    return std::ranges::any_of(pod.tolerations, [&](const Toleration& toleration) { return toleration.covers(taint); });
  });
}

Seats seats_of(const Node& node, const Stock& stock, const Roster::List& identities, const Occupancy& occupancy) {
  const auto uses = occupancy.of(node, stock);
  Seats seats;
  seats.reserve(uses.size());
  for (std::size_t i = 0; i < uses.size(); ++i) seats.push_back({&stock.shape->cards[i], &identities[i], uses[i]});
  return seats;
}

}  // namespace

std::optional<Forecast> forecast(const Pod& pod, const Demand& demand, const Inventory& inventory,
                                 const Occupancy& occupancy) {
  const auto& rules = demand.host->placement;
  if (rules.card_orders.empty()) return std::nullopt;
  const auto policy = policy_for(pod.annotations, rules, demand.selection.numa_bind());
  Forecast result;
  const Fitter fitter(demand, policy, result.shortage);
  double best = 0;
  for (const auto& [name, node] : inventory.nodes()) {
    const auto* stock = node.stock_for(*demand.profile);
    if (stock == nullptr || node.presence != Node::Presence::present) continue;
    if (!is_open(stock->shape->partitioning, demand) || !demand.nodes.accepts(name, node.labels)) continue;
    if (!tolerates(pod, node)) {
      ++result.shortage.closed_nodes;
      continue;
    }
    const auto identities = stock->identities();
    const auto before = seats_of(node, *stock, *identities, occupancy);
    auto after = before;
    auto holds = fitter.fit(after);
    if (!holds) continue;
    const double score = node_score(rules.node_score, policy.nodes, before, after, *holds);
    if (!result.seating || score > best) {
      best = score;
      result.seating = {name, std::move(*holds)};
    }
  }
  return result;
}

}  // namespace gpugate::devices
