#include "devices/forecast/placement.hpp"

#include "devices/forecast/card_order.hpp"
#include "devices/pricing/portion.hpp"

namespace gpugate::devices {
namespace {

using CardStates = std::vector<CardState>;
using Picks = std::vector<std::pair<CardState*, CardUsage>>;

/// 0 if there is none, or if the portion is no slice with known places.
std::int64_t free_place(const Portion& wanted, const CardState& candidate) {
  if (wanted.slice == nullptr) return 0;
  const auto& places = wanted.slice->places;
  const auto found = std::ranges::find_if(places, [&](auto place) { return (place & candidate.use.places) == 0; });
  return found != places.end() ? *found : 0;
}

bool has_place_for(const Portion& wanted, const CardState& candidate) {
  if (wanted.slice == nullptr || candidate.card->mode.empty()) return true;
  if (!wanted.slice->places.empty()) return free_place(wanted, candidate) != 0;
  // It is cut by one of several templates, and keeps that while it is in use. Only like slices say which.
  const auto& use = candidate.use;
  return use.memory_mib == use.sharers * wanted.memory_mib && use.sharers < wanted.slice->copies;
}

/// One greedy fit, without backtracking, serves every scheduler. They differ only in their PlacementRules.
class Fitter {
 public:
  Fitter(const PodRequest& pod_request, const PlacementPolicy& policy, Shortage& shortage)
      : pod_request_(&pod_request), policy_(&policy), shortage_(&shortage) {}

  /// Adds the pod's use to the cards' states.
  std::optional<std::vector<CardAllocation>> fit(CardStates& candidates) const {
    std::vector<CardAllocation> cards;
    std::vector<CardAllocation> init_cards;
    for (const auto& request : pod_request_->containers) {
      if (request.role == api::Role::init) {
        auto for_a_while = candidates;
        if (!fit_container(request, for_a_while, init_cards)) return std::nullopt;
      } else if (!fit_container(request, candidates, cards)) {
        return std::nullopt;
      }
    }
    return cards.empty() ? init_cards : cards;
  }

 private:
  [[nodiscard]] bool is_selected(const ContainerRequest& request, const CardState& candidate) const {
    return candidate.card->slice == request.slice && pod_request_->selector.accepts(*candidate.card) &&
           pod_request_->selector.accepts_id(candidate.identity->id);
  }

  [[nodiscard]] std::int64_t free_mib(const ContainerRequest& request, const CardState& candidate) const {
    return capacity_mib(request, *candidate.card, *pod_request_->profile) - candidate.use.memory_mib;
  }

  [[nodiscard]] std::optional<Obstacle> obstacle(const ContainerRequest& request, const CardState& candidate,
                                                 const Portion& wanted) const {
    const auto& card = *candidate.card;
    const auto& scheduler = pod_request_->host->scheduler;
    if (!candidate.identity->healthy && scheduler.placement.checks_health) return Obstacle::unhealthy;
    if (request.whole_device && card.replicas > 1) {
      return candidate.use.sharers >= card.replicas ? std::optional(Obstacle::slots) : std::nullopt;
    }
    if (candidate.use.sharers >= card.slots) return Obstacle::slots;
    if (policy_->idle_cards_only && candidate.use.sharers > 0) return Obstacle::not_idle;
    if (wanted.copies == 0 || wanted.memory_mib > std::max<std::int64_t>(free_mib(request, candidate), 0))
      return Obstacle::memory;
    // Such a scheduler tests the cores that were asked for, and only then books the slice's.
    const auto cores = scheduler.books_slice_cores ? request.cores : wanted.cores;
    if (candidate.use.cores + std::max<std::int64_t>(cores, 1) > card.cores) return Obstacle::cores;
    if (cores == card.cores && candidate.use.sharers > 0) return Obstacle::not_idle;
    return has_place_for(wanted, candidate) ? std::nullopt : std::optional(Obstacle::slices);
  }

  /// Adds what the card can take now of the container's GPUs, and returns whether that is any.
  bool pick_from(CardState& candidate, const ContainerRequest& request, Picks& picks) const {
    const auto wanted = portion(request, *candidate.card, *pod_request_->profile);
    if (const auto found = obstacle(request, candidate, wanted)) {
      ++shortage_->cards[*found];
      if (found == Obstacle::memory)
        shortage_->most_free_mib = std::max(shortage_->most_free_mib, free_mib(request, candidate));
      return false;
    }
    auto trial = candidate;
    for (auto copies = wanted.copies;
         copies > 0 && std::ssize(picks) < request.count && !obstacle(request, trial, wanted); --copies) {
      const CardUsage taken{1, wanted.memory_mib, wanted.cores, free_place(wanted, trial)};
      trial.use += taken;
      picks.emplace_back(&candidate, taken);
    }
    return true;
  }

  bool fit_container(const ContainerRequest& request, CardStates& candidates,
                     std::vector<CardAllocation>& cards) const {
    std::ranges::sort(candidates, std::cref(policy_->cards));
    Picks picks;
    bool any_room = false;
    for (auto& candidate : candidates) {
      if (std::ssize(picks) == request.count) break;
      if (!is_selected(request, candidate)) continue;
      if (pod_request_->selector.numa_bind() && !picks.empty() &&
          picks.back().first->card->numa != candidate.card->numa) {
        picks.clear();
      }
      any_room |= pick_from(candidate, request, picks);
    }
    if (std::ssize(picks) < request.count) {
      if (any_room) ++shortage_->short_nodes;
      return false;
    }
    for (const auto& [candidate, taken] : picks) {
      candidate->use += taken;
      cards.push_back({candidate->identity->id, request.slice, taken.memory_mib, taken.cores, taken.places});
    }
    return true;
  }

  const PodRequest* pod_request_;
  const PlacementPolicy* policy_;
  Shortage* shortage_;
};

double node_load(const CardStates& candidates) {
  CardUsage used;
  CardUsage total;
  for (const auto& candidate : candidates) {
    used += candidate.use;
    total += {candidate.card->slots, candidate.card->memory_mib, candidate.card->cores};
  }
  return load(used, total);
}

double fullness_of_chosen(const CardStates& after, const std::vector<CardAllocation>& cards) {
  double sum = 0;
  for (const auto& candidate : after) {
    if (candidate.card->memory_mib == 0 ||
        std::ranges::find(cards, candidate.identity->id, &CardAllocation::card) == cards.end())
      continue;
    sum += static_cast<double>(candidate.use.memory_mib) / static_cast<double>(candidate.card->memory_mib);
  }
  return sum;
}

double idle_cards(const CardStates& candidates) {
  return static_cast<double>(
      std::ranges::count_if(candidates, [](const CardState& candidate) { return candidate.use.sharers == 0; }));
}

/// Higher wins.
double node_score(PlacementRules::NodeScore measure, PlacementRules::NodePolicy policy, const CardStates& before,
                  const CardStates& after, const std::vector<CardAllocation>& cards) {
  if (policy == PlacementRules::NodePolicy::none) return 0;
  const bool binpack = policy == PlacementRules::NodePolicy::binpack;
  switch (measure) {
    case PlacementRules::NodeScore::load:
      return binpack ? node_load(before) : -node_load(before);
    case PlacementRules::NodeScore::chosen_cards:
      return binpack ? fullness_of_chosen(after, cards) : 0;
    case PlacementRules::NodeScore::idle_cards:
      break;
  }
  if (!binpack) return idle_cards(before) / static_cast<double>(before.size());
  const bool joins_a_shared_card = idle_cards(before) - idle_cards(after) < static_cast<double>(cards.size());
  return (joins_a_shared_card ? 2.0 * most_cards : 0.0) - idle_cards(before);
}

CardStates states_of(const GpuNode& node, const NodeCards& offer, const CardIds::List& identities,
                     const Occupancy& occupancy) {
  const auto uses = occupancy.of(node, offer);
  CardStates candidates;
  candidates.reserve(uses.size());
  for (std::size_t i = 0; i < uses.size(); ++i) candidates.push_back({&offer.shape->cards[i], &identities[i], uses[i]});
  return candidates;
}

}  // namespace

std::optional<Forecast> forecast(const api::Pod& pod, const PodRequest& pod_request, const Inventory& inventory,
                                 const Occupancy& occupancy) {
  const auto& rules = pod_request.host->scheduler.placement;
  const auto is_long = [](const ContainerRequest& request) { return request.count > most_cards; };
  if (rules.card_orders.empty() || pod_request.service != Service::own || !pod.is_modest() ||
      pod_request.selector.is_partial() || std::ranges::any_of(pod_request.containers, is_long))
    return std::nullopt;
  const auto policy = policy_for(pod.annotations, rules, pod_request.selector.numa_bind());
  Forecast result;
  const Fitter fitter(pod_request, policy, result.shortage);
  double best = 0;
  std::size_t tries = 0;
  for (const auto& [name, node] : inventory.nodes()) {
    const auto* offer = node.cards_for(*pod_request.profile);
    if (offer == nullptr || node.presence != GpuNode::Presence::present) continue;
    if (!is_open(*offer->shape, pod_request) || !pod_request.nodes.accepts(name, node.labels)) continue;
    if (!pod.tolerates(node.taints)) {
      ++result.shortage.closed_nodes;
      continue;
    }
    tries += offer->shape->cards.size() * pod_request.containers.size();
    if (tries > most_forecast_tries) return std::nullopt;
    const auto identities = offer->identities();
    const auto before = states_of(node, *offer, *identities, occupancy);
    auto after = before;
    auto cards = fitter.fit(after);
    if (!cards) continue;
    const double score = node_score(rules.node_score, policy.nodes, before, after, *cards);
    if (!result.allocation || score > best) {
      best = score;
      result.allocation = {name, std::move(*cards)};
    }
  }
  return result;
}

}  // namespace gpugate::devices
