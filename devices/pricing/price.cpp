#include "devices/pricing/price.hpp"

#include <map>

#include "devices/pricing/portion.hpp"

namespace gpugate::devices {
namespace {

using Cause = Misfit::Cause;

Charge charge_of(std::int64_t count, const Portion& each, const Profile& profile) {
  const auto cores = Amount(each.cores) * count;
  const auto compute = profile.units.cores_per_device == 100
                           ? cores
                           : Amount(divide_up((cores * 100).value(), profile.units.cores_per_device));
  return {Amount(count), Amount(each.memory_mib) * count, cores, compute};
}

Charge peak_of(const std::vector<ContainerRequest>& containers, const std::vector<Charge>& parts) {
  api::Peak<Charge> peak;
  for (std::size_t i = 0; i < containers.size(); ++i) peak.add(containers[i].role, containers[i].container, parts[i]);
  return peak.total();
}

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

/// Looks at one node of each shape in turn, and keeps the dearest candidate and the nearest miss.
class Pricer {
 public:
  explicit Pricer(const PodRequest& pod_request)
      : pod_request_(&pod_request),
        profile_(pod_request.profile),
        parts_(pod_request.containers.size()),
        cheapest_(pod_request.containers.size()) {}

  /// Without `identities`, the pod names no card on such a node.
  void consider(const GpuNode& node, const Shape& shape, const CardIds::List* identities) {
    select(shape, identities);
    if (selected_.empty()) return;
    any_selected_ = true;
    selected_range_.include(selected_.front());
    selected_range_.include(selected_.back());
    auto misfit = fit_each_container();
    if (!misfit) misfit = fit_together();
    if (!misfit) {
      accept_candidate();
    } else if (misfit_node_ == nullptr || std::tie(misfit->cause, misfit->offered, misfit_node_->name) >
                                              std::tie(misfit_.cause, misfit_.offered, node.name)) {
      misfit_ = *misfit;
      misfit_node_ = &node;
    }
  }

  Price finish(const Inventory& inventory) && {
    if (any_selected_ && price_.fit != Price::Fit::fits) {
      price_.fit = Price::Fit::never;
      price_.misfit = misfit_;
      price_.misfit.node = misfit_node_->name;
    }
    const auto& range = price_.fit == Price::Fit::fits ? eligible_range_ : selected_range_;
    if (range.largest != nullptr) {
      price_.smallest_mib = range.smallest->memory_mib;
      price_.largest_mib = range.largest->memory_mib;
    }
    if (price_.fit != Price::Fit::fits || range.largest == nullptr) price_on_one_card(range.largest, inventory);
    return std::move(price_);
  }

 private:
  void select(const Shape& shape, const CardIds::List* identities) {
    selected_.clear();
    selected_.reserve(shape.cards.size());
    for (std::size_t i = 0; i < shape.cards.size(); ++i) {
      const auto& card = shape.cards[i];
      if (!pod_request_->selector.accepts(card)) continue;
      if (identities != nullptr && !pod_request_->selector.accepts_id((*identities)[i].id)) continue;
      if (std::ranges::find(pod_request_->containers, card.slice, &ContainerRequest::slice) !=
          pod_request_->containers.end())
        selected_.push_back(&card);
    }
  }

  /// Takes the container's GPUs from the cards in the given order, and returns what they cost.
  template <class Cards>
  [[nodiscard]] Charge take(const ContainerRequest& request, Cards first, const Cards& last) const {
    Charge taken;
    auto left = request.count;
    for (; first != last && left > 0; ++first) {
      if ((*first)->slice != request.slice) continue;
      const auto each = portion(request, **first, *profile_);
      const auto copies = std::min(each.copies, left);
      taken = taken + charge_of(copies, each, *profile_);
      left -= copies;
    }
    return taken;
  }

  [[nodiscard]] std::int64_t most_on_one_numa_node(const ContainerRequest& request) const {
    std::map<std::int64_t, std::int64_t> copies;
    std::int64_t most = 0;
    for (const auto* card : selected_)
      most = std::max(most, copies[card->numa] += portion(request, *card, *profile_).copies);
    return most;
  }

  std::optional<Misfit> fit_each_container() {
    for (std::size_t i = 0; i < pod_request_->containers.size(); ++i) {
      const auto& request = pod_request_->containers[i];
      parts_[i] = take(request, selected_.begin(), selected_.end());
      const auto found = parts_[i].devices.value();
      if (found == 0) return Misfit{Cause::small_cards, i, {}, request.count, largest_portion_mib()};
      if (found < request.count) return Misfit{Cause::few_cards, i, {}, request.count, found};
      if (!pod_request_->selector.numa_bind()) continue;
      if (const auto most = most_on_one_numa_node(request); most < request.count)
        return Misfit{Cause::numa, i, {}, request.count, most};
    }
    return std::nullopt;
  }

  [[nodiscard]] std::int64_t largest_portion_mib() const {
    const auto& card = *selected_.front();
    return card.sizes.empty() ? usable_mib(card, *profile_) : card.sizes.back().memory_mib;
  }

  /// Only the cheapest choice of cards is proof that the containers cannot share the node.
  std::optional<Misfit> fit_together() {
    if (pod_request_->containers.size() == 1 || profile_->scheduler.shares_whole_cards) return std::nullopt;
    for (std::size_t i = 0; i < pod_request_->containers.size(); ++i) {
      cheapest_[i] = take(pod_request_->containers[i], selected_.rbegin(), selected_.rend());
    }
    const auto needed = peak_of(pod_request_->containers, cheapest_);
    std::int64_t memory = 0;
    std::int64_t cores = 0;
    for (const auto* card : selected_) {
      memory += card->memory_mib > 0 ? usable_mib(*card, *profile_) : needed.memory_mib.value();
      cores += card->sizes.empty() ? card->cores : needed.cores.value();
    }
    if (needed.memory_mib.value() > memory)
      return Misfit{Cause::total_memory, 0, {}, needed.memory_mib.value(), memory};
    if (needed.cores.value() > cores) return Misfit{Cause::total_cores, 0, {}, needed.cores.value(), cores};
    return std::nullopt;
  }

  void accept_candidate() {
    price_.fit = Price::Fit::fits;
    eligible_range_.include(selected_.front());
    eligible_range_.include(selected_.back());
    const auto total = peak_of(pod_request_->containers, parts_);
    if (price_.parts.empty() || total.memory_mib > price_.charge.memory_mib) price_.parts = parts_;
    price_.charge = larger(price_.charge, total);
  }

  /// With no candidate of known size: count x the largest selected card, or else the largest of the dialect.
  void price_on_one_card(const Card* card, const Inventory& inventory) {
    Card assumed;
    if (card == nullptr) {
      const auto largest = inventory.largest_mib(*profile_);
      assumed.memory_mib = largest > 0 ? largest : profile_->defaults.card_mib;
      price_.sized = std::ranges::none_of(pod_request_->containers, [&](const ContainerRequest& request) {
        return needs_card_size(request, *profile_);
      });
    }
    for (std::size_t i = 0; i < pod_request_->containers.size(); ++i) {
      const auto& request = pod_request_->containers[i];
      parts_[i] = charge_of(request.count, portion(request, card != nullptr ? *card : assumed, *profile_), *profile_);
    }
    price_.charge = peak_of(pod_request_->containers, parts_);
    price_.parts = parts_;
  }

  const PodRequest* pod_request_;
  const Profile* profile_;
  Price price_;
  bool any_selected_ = false;
  Range selected_range_;
  Range eligible_range_;
  Misfit misfit_;
  const GpuNode* misfit_node_ = nullptr;

  // Scratch space for the node in hand.
  std::vector<const Card*> selected_;
  std::vector<Charge> parts_;
  std::vector<Charge> cheapest_;
};

}  // namespace

Price price(const PodRequest& pod_request, const Inventory& inventory) {
  Pricer pricer(pod_request);
  const auto named_ids = pod_request.selector.named_ids();
  for (const auto& group : inventory.groups(*pod_request.profile)) {
    const auto& shape = *group.shape();
    if (!is_open(shape.partitioning, pod_request)) continue;
    // Only the nodes whose cards the pod names differ from the rest of their shape.
    const auto named = group.nodes_with_cards(named_ids);
    for (const auto& [name, node] : named) {
      if (!pod_request.nodes.accepts(node->name, node->labels)) continue;
      pricer.consider(*node, shape, node->cards_for(*pod_request.profile)->identities().get());
    }
    if (pod_request.selector.lists_ids()) continue;
    if (const auto* node = group.first_match(pod_request.nodes, named)) pricer.consider(*node, shape, nullptr);
  }
  return std::move(pricer).finish(inventory);
}

std::vector<PricedRequest> price_each(std::vector<PodRequest> requests, const Inventory& inventory) {
  std::vector<PricedRequest> priced;
  for (auto& request : requests) {
    auto cost = price(request, inventory);
    priced.push_back({std::move(request), std::move(cost)});
  }
  return priced;
}

}  // namespace gpugate::devices
