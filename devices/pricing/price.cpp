#include "devices/pricing/price.hpp"

#include "devices/pricing/awaited_models.hpp"
#include "devices/pricing/node_fit.hpp"

namespace gpugate::devices {
namespace {

/// The sizes seen among a set of cards.
struct Range {
  const Card* smallest = nullptr;
  const Card* largest = nullptr;

  void include(const Card* card) {
    if (card->memory_mib == 0) return;
    if (smallest == nullptr || card->memory_mib < smallest->memory_mib) smallest = card;
    if (largest == nullptr || card->memory_mib > largest->memory_mib) largest = card;
  }
};

/// The size at which a card that gives none is priced: the operator's figure, or else a guess.
std::int64_t stand_in_mib(const Profile& profile, const Inventory& inventory) {
  if (profile.defaults.unknown_card_mib > 0) return profile.defaults.unknown_card_mib;
  const auto largest = inventory.largest_mib(profile);
  return largest > 0 ? largest : profile.defaults.card_mib;
}

/// Looks at one node of each shape in turn, and keeps the dearest candidate and the nearest miss.
class Pricer {
 public:
  Pricer(const PodRequest& pod_request, const Inventory& inventory)
      : pod_request_(&pod_request),
        stand_in_mib_(stand_in_mib(*pod_request.profile, inventory)),
        needs_size_(
            std::ranges::any_of(pod_request.containers,
                                [&](const auto& request) { return needs_card_size(request, *pod_request.profile); })),
        fit_(pod_request, stand_in_mib_) {
    price_.depends_on_card = needs_size_;
  }

  void consider(const GpuNode& node, const Shape& shape, const CardIds::List* identities) {
    const auto& cards = fit_.select(shape, identities);
    if (cards.empty()) return;
    selected_range_.include(cards.front());
    selected_range_.include(cards.back());
    if (const auto misfit = fit_.try_fit()) {
      keep_if_nearest(*misfit, node);
      return;
    }
    const bool unsized = needs_size_ && cards.back()->memory_mib == 0;
    fit_.raise_models(price_.models, needs_size_ && !shape.awaits_labels);
    if (unsized && shape.awaits_labels) {
      new_node_ = &node;
      return;
    }
    if (unsized) mark_unsized(&node);
    accept_candidate(cards);
  }

  Price finish() && {
    const bool has_candidate = price_.fit == Price::Fit::fits;
    if (!has_candidate && new_node_ != nullptr) {
      price_.fit = Price::Fit::fits;
    } else if (!has_candidate && misfit_node_ != nullptr) {
      price_.fit = Price::Fit::never;
      price_.misfit.node = misfit_node_->name;
    }
    const auto& range = price_.fit == Price::Fit::fits ? eligible_range_ : selected_range_;
    if (range.largest != nullptr) {
      price_.smallest_mib = range.smallest->memory_mib;
      price_.largest_mib = range.largest->memory_mib;
    }
    if (!has_candidate) price_on_one_card(range.largest);
    if (has_candidate && cheapest_ != price_.charge) price_.dearest_model = dearest_card_->model;
    return std::move(price_);
  }

 private:
  void keep_if_nearest(const Misfit& misfit, const GpuNode& node) {
    const auto& kept = price_.misfit;
    if (misfit_node_ != nullptr &&
        std::tie(misfit.cause, misfit.offered, misfit_node_->name) <= std::tie(kept.cause, kept.offered, node.name)) {
      return;
    }
    price_.misfit = misfit;
    misfit_node_ = &node;
  }

  void mark_unsized(const GpuNode* node) {
    price_.size = pod_request_->profile->defaults.unknown_card_mib > 0 ? Price::Size::assumed : Price::Size::unknown;
    if (node != nullptr && (price_.unsized_node.empty() || node->name < price_.unsized_node))
      price_.unsized_node = node->name;
  }

  void accept_candidate(const std::vector<const Card*>& cards) {
    eligible_range_.include(cards.front());
    eligible_range_.include(cards.back());
    price_.depends_on_card |= !cards.front()->sizes.empty();
    const auto& total = fit_.total();
    const bool is_first = std::exchange(price_.fit, Price::Fit::fits) != Price::Fit::fits;
    if (is_first || total.memory_mib > price_.charge.memory_mib) {
      price_.parts = fit_.parts();
      dearest_card_ = cards.front();
    }
    if (is_first || total.memory_mib < cheapest_.memory_mib) cheapest_ = total;
    price_.charge = larger(price_.charge, total);
  }

  /// With no candidate: count x the largest selected card, or else one that stands in for it.
  void price_on_one_card(const Card* largest) {
    const auto& profile = *pod_request_->profile;
    if (largest == nullptr && needs_size_) mark_unsized(new_node_);
    for (const auto& request : pod_request_->containers) {
      const Card stand_in{.memory_mib = stand_in_mib_, .cores = profile.units.cores_per_device};
      const auto each = !request.slice.empty() ? Portion{request.memory_mib, request.cores}
                                               : portion(request, largest != nullptr ? *largest : stand_in, profile);
      price_.parts.push_back(charge_of(request.count, each, profile));
    }
    price_.charge = peak_of(pod_request_->containers, price_.parts);
  }

  const PodRequest* pod_request_;
  std::int64_t stand_in_mib_;
  bool needs_size_;
  NodeFit fit_;
  Price price_;
  Charge cheapest_;
  Range selected_range_;
  Range eligible_range_;
  const Card* dearest_card_ = nullptr;
  const GpuNode* misfit_node_ = nullptr;
  const GpuNode* new_node_ = nullptr;  // it fits, but is passed over while its labels may be yet to come
};

}  // namespace

Price price(const PodRequest& pod_request, const Inventory& inventory) {
  Pricer pricer(pod_request, inventory);
  const auto named_ids = pod_request.selector.named_ids();
  for (const auto& group : inventory.groups(*pod_request.profile)) {
    const auto& shape = *group.shape();
    if (!is_open(shape, pod_request)) continue;
    // Only the nodes whose cards the pod names differ from the rest of their shape, and fewer cards cost no more.
    const auto named = group.nodes_with_cards(named_ids);
    if (const auto* node = pod_request.selector.lists_ids() ? nullptr : group.first_match(pod_request.nodes, named)) {
      pricer.consider(*node, shape, nullptr);
      continue;
    }
    for (const auto& [name, node] : named) {
      if (!pod_request.nodes.accepts(node->name, node->labels)) continue;
      pricer.consider(*node, shape, node->cards_for(*pod_request.profile)->identities().get());
    }
  }
  auto cost = std::move(pricer).finish();
  if (!cost.models.empty()) return cost;
  for (const auto& model : awaited_models(pod_request, inventory))
    cost.models.push_back({model, cost.charge, cost.sized()});
  return cost;
}

bool fits(const PodRequest& pod_request, const GpuNode& node) {
  const auto* offer = node.cards_for(*pod_request.profile);
  if (offer == nullptr || !is_open(*offer->shape, pod_request)) return false;
  NodeFit fit(pod_request, pod_request.profile->defaults.card_mib);
  const auto identities = pod_request.selector.names_ids() ? offer->identities() : nullptr;
  return !fit.select(*offer->shape, identities.get()).empty() && !fit.try_fit();
}

std::vector<PricedRequest> price_each(std::vector<PodRequest> requests, const Inventory& inventory) {
  std::vector<PricedRequest> priced;
  for (auto& request : requests) {
    auto cost = price(request, inventory);
    priced.push_back({std::move(request), std::move(cost)});
  }
  return priced;
}

Charge total_charge(std::span<const PricedRequest> priced) {
  Charge total;
  for (const auto& each : priced) total = total + each.price.charge;
  return total;
}

Price::Size size_of(std::span<const PricedRequest> priced) {
  auto size = Price::Size::known;
  for (const auto& each : priced) size = std::max(size, each.price.size);
  return size;
}

}  // namespace gpugate::devices
