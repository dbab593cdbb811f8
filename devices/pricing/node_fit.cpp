#include "devices/pricing/node_fit.hpp"

#include <map>

namespace gpugate::devices {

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

NodeFit::NodeFit(const PodRequest& pod_request, std::int64_t stand_in_mib)
    : pod_request_(&pod_request),
      profile_(pod_request.profile),
      stand_in_mib_(stand_in_mib),
      parts_(pod_request.containers.size()) {}

const std::vector<const Card*>& NodeFit::select(const Shape& shape, const CardIds::List* identities) {
  const auto& containers = pod_request_->containers;
  selected_.clear();
  runs_.clear();
  selected_.reserve(shape.cards.size());
  for (std::size_t i = 0; i < shape.cards.size(); ++i) {
    const auto& card = shape.cards[i];
    if (!pod_request_->selector.accepts(card)) continue;
    if (identities != nullptr && !pod_request_->selector.accepts_id((*identities)[i].id)) continue;
    if (std::ranges::find(containers, card.slice, &ContainerRequest::slice) == containers.end()) continue;
    selected_.push_back(&card);
    if (runs_.empty() || !runs_.back().first->is_like(card)) runs_.emplace_back(&card, 0);
    ++runs_.back().second;
  }
  return selected_;
}

std::optional<Misfit> NodeFit::try_fit() {
  if (auto misfit = fit_each_container()) return misfit;
  total_ = peak_of(pod_request_->containers, parts_);
  return fit_together();
}

/// Among unlike cards, a model is charged for all of the pod's GPUs. The dearest of several models then covers
/// whatever the pod takes of them together.
void NodeFit::raise_models(std::vector<ModelCharge>& models, bool needs_size) const {
  const auto& containers = pod_request_->containers;
  for (const auto& run : runs_) {
    const auto& card = *run.first;
    const auto can_use_it = [&](const ContainerRequest& request) {
      return card.slice == request.slice && portion_of(request, card).copies > 0;
    };
    if (runs_.size() > 1 && std::ranges::none_of(containers, can_use_it)) continue;
    auto charge = total_;
    if (runs_.size() > 1 && containers.size() == 1)
      charge = smaller(charge, charge_of(containers.front().count, portion_of(containers.front(), card), *profile_));
    auto entry = std::ranges::find(models, card.product(), &ModelCharge::model);
    if (entry == models.end()) entry = models.insert(entry, {card.product(), {}});
    entry->charge = larger(entry->charge, charge);
    entry->sized &= !needs_size || card.memory_mib > 0;
  }
}

Portion NodeFit::portion_of(const ContainerRequest& request, const Card& card) const {
  if (card.memory_mib > 0 || request.memory_mib > 0) return portion(request, card, *profile_);
  return portion(request, {.memory_mib = stand_in_mib_, .cores = card.cores, .replicas = card.replicas}, *profile_);
}

/// Takes the container's GPUs from the cards where they cost the most, or the least, and returns that cost.
template <class Order>
Charge NodeFit::take(const ContainerRequest& request, Order order) {
  portions_.clear();
  for (const auto& [card, count] : runs_) {
    if (card->slice == request.slice) portions_.emplace_back(portion_of(request, *card)).copies *= count;
  }
  const auto taken_by = [&](std::int64_t Portion::* figure) {
    std::ranges::sort(portions_, order, figure);
    Charge taken;
    for (const auto& each : portions_) {
      taken = taken + charge_of(std::min(each.copies, request.count - taken.devices.value()), each, *profile_);
    }
    return taken;
  };
  auto taken = taken_by(&Portion::cores);
  taken.memory_mib = taken_by(&Portion::memory_mib).memory_mib;
  return taken;
}

std::int64_t NodeFit::most_on_one_numa_node(const ContainerRequest& request) const {
  std::map<std::int64_t, std::int64_t> copies;
  std::int64_t most = 0;
  for (const auto* card : selected_) most = std::max(most, copies[card->numa] += portion_of(request, *card).copies);
  return most;
}

std::optional<Misfit> NodeFit::fit_each_container() {
  const auto& largest = *selected_.front();
  const auto largest_mib = largest.sizes.empty() ? usable_mib(largest, *profile_) : largest.sizes.back().memory_mib;
  for (std::size_t i = 0; i < pod_request_->containers.size(); ++i) {
    const auto& request = pod_request_->containers[i];
    parts_[i] = take(request, std::greater());
    const auto found = parts_[i].devices.value();
    if (found == 0) return Misfit{Cause::small_cards, i, {}, request.count, largest_mib};
    if (found < request.count) return Misfit{Cause::few_cards, i, {}, request.count, found};
    if (!pod_request_->selector.numa_bind()) continue;
    if (const auto most = most_on_one_numa_node(request); most < request.count) {
      return Misfit{Cause::numa, i, {}, request.count, most};
    }
  }
  return std::nullopt;
}

/// Only the cheapest choice of cards is proof that the containers cannot share the node.
std::optional<Misfit> NodeFit::fit_together() {
  const auto& containers = pod_request_->containers;
  if (containers.size() == 1 || profile_->scheduler.shares_whole_cards || !lack_of(total_)) return std::nullopt;
  std::vector<Charge> cheapest;
  cheapest.reserve(containers.size());
  for (const auto& request : containers) cheapest.push_back(take(request, std::less()));
  return lack_of(peak_of(containers, cheapest));
}

std::optional<Misfit> NodeFit::lack_of(const Charge& needed) const {
  const auto& first = pod_request_->containers.front();
  Amount memory;
  Amount cores;
  for (const auto* card : selected_) {
    memory += card->memory_mib > 0 ? Amount(capacity_mib(first, *card, *profile_)) : needed.memory_mib;
    cores += card->sizes.empty() ? Amount(divide_up(card->cores, card->replicas)) * card->replicas : needed.cores;
  }
  if (needed.memory_mib > memory) return Misfit{Cause::total_memory, 0, {}, needed.memory_mib.value(), memory.value()};
  if (needed.cores > cores) return Misfit{Cause::total_cores, 0, {}, needed.cores.value(), cores.value()};
  return std::nullopt;
}

}  // namespace gpugate::devices
