#include "devices/pricing/portion.hpp"

namespace gpugate::devices {
namespace {

constexpr std::int64_t mib_per_gib = 1024;

std::int64_t wanted_mib(const ContainerRequest& request, const Card& card, const Profile& profile) {
  if (request.memory_mib > 0) {
    const bool means_gib = profile.units.small_memory_is_gib && request.memory_mib * mib_per_gib <= 2 * card.memory_mib;
    return means_gib ? request.memory_mib * mib_per_gib : request.memory_mib;
  }
  return card.memory_mib == 0 ? 0 : share_mib(request.share, usable_mib(card, profile), profile);
}

Portion slice_for(const ContainerRequest& request, const Card& card, std::int64_t memory_mib) {
  for (const auto& size : card.sizes) {
    const bool large_enough = size.memory_mib >= memory_mib && (size.cores == 0 || size.cores >= request.cores);
    if (request.slice_width > 0 ? size.width == request.slice_width : large_enough) {
      return {size.memory_mib, std::max(size.cores, request.cores), size.copies};
    }
  }
  // Even the largest slice is a little smaller than its card, yet it is what a whole card comes to.
  const bool whole_card = request.memory_mib == 0 && request.slice_width == 0;
  return {memory_mib, request.cores, whole_card ? 1 : 0};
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
  const auto memory_mib = wanted_mib(request, card, profile);
  if (!card.sizes.empty()) return slice_for(request, card, memory_mib);
  const bool fits = (card.memory_mib == 0 || memory_mib <= usable_mib(card, profile)) && request.cores <= card.cores;
  // With no table of slices, a width could be the whole card.
  return {memory_mib, request.slice_width > 0 ? card.cores : request.cores, fits ? 1 : 0};
}

bool needs_card_size(const ContainerRequest& request, const Profile& profile) {
  return request.memory_mib == 0 || (profile.units.small_memory_is_gib && request.memory_mib < mib_per_gib);
}

bool is_open(Partitioning partitioning, const PodRequest& pod_request) {
  if (!pod_request.host->asks_by_annotation()) return true;
  const bool wants_slices = std::ranges::any_of(pod_request.containers,
                                                [](const ContainerRequest& request) { return !request.slice.empty(); });
  switch (partitioning) {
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
