#include "devices/pricing/portion.hpp"

namespace gpugate::devices {
namespace {

using api::mib_per_gib;

std::int64_t wanted_mib(const ContainerRequest& request, const Card& card, const Profile& profile) {
  if (request.memory_mib > 0) {
    const bool means_gib = profile.units.small_memory_is_gib && request.memory_mib * mib_per_gib <= 2 * card.memory_mib;
    return means_gib ? request.memory_mib * mib_per_gib : request.memory_mib;
  }
  return card.memory_mib == 0 ? 0 : share_mib(request.share, usable_mib(card, profile), profile);
}

Portion slice_for(const ContainerRequest& request, const Card& card, std::int64_t memory_mib,
                  const Scheduler& scheduler) {
  const auto cores = scheduler.books_slice_cores ? 0 : request.cores;
  for (const auto& size : card.sizes) {
    const bool large_enough = size.memory_mib >= memory_mib && (size.cores == 0 || size.cores >= cores);
    if (request.slice_width > 0 ? size.width == request.slice_width : large_enough) {
      return {size.memory_mib, std::max(size.cores, cores), scheduler.one_slice_per_card ? 1 : size.copies, &size};
    }
  }
  return {memory_mib, request.cores, 0};
}

Portion one_device(const ContainerRequest& request, const Card& card) {
  const auto cores = request.slice.empty() ? std::min(request.cores, card.cores) : card.cores;
  return {divide_up(card.memory_mib, card.replicas), divide_up(cores, card.replicas), card.replicas};
}

}  // namespace

std::int64_t share_mib(const api::Share& share, std::int64_t card_mib, const Profile& profile) {
  const auto unit = profile.register_unit_mib();
  return std::max<std::int64_t>(share.of(card_mib / unit), 1) * unit;
}

std::int64_t usable_mib(const Card& card, const Profile& profile) {
  return profile.units.card_memory_step == 1 ? card.memory_mib
                                             : card.memory_mib - (card.memory_mib % profile.units.card_memory_step);
}

Portion portion(const ContainerRequest& request, const Card& card, const Profile& profile) {
  if (request.whole_device) return one_device(request, card);
  const auto memory_mib = wanted_mib(request, card, profile);
  if (!card.sizes.empty()) return slice_for(request, card, memory_mib, profile.scheduler);
  const bool fits = (card.memory_mib == 0 || memory_mib <= usable_mib(card, profile)) && request.cores <= card.cores;
  // With no table of slices, a width could be the whole card.
  return {memory_mib, request.slice_width > 0 ? card.cores : request.cores, fits ? card.replicas : 0};
}

std::int64_t capacity_mib(const ContainerRequest& request, const Card& card, const Profile& profile) {
  if (request.whole_device) return divide_up(card.memory_mib, card.replicas) * card.replicas;
  return std::max(usable_mib(card, profile), card.sizes.empty() ? 0 : card.sizes.back().memory_mib) * card.replicas;
}

bool needs_card_size(const ContainerRequest& request, const Profile& profile) {
  return request.memory_mib == 0 || (profile.units.small_memory_is_gib && request.memory_mib < mib_per_gib);
}

bool is_open(const Shape& shape, const PodRequest& pod_request) {
  if (shape.origin == Origin::stock && pod_request.service == Service::own) return false;
  if (!pod_request.host->asks_by_annotation()) return true;
  const bool wants_slices = std::ranges::any_of(pod_request.containers,
                                                [](const ContainerRequest& request) { return !request.slice.empty(); });
  switch (shape.partitioning) {
    case Partitioning::none:
      return !wants_slices;
    case Partitioning::single:
      return !wants_slices && !pod_request.profile->asks_by_annotation();
    case Partitioning::mixed:
      return wants_slices;
    case Partitioning::other:
      break;
  }
  return true;
}

}  // namespace gpugate::devices
