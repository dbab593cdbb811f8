#pragma once

#include "devices/request/pod_request.hpp"

namespace gpugate::devices {

/// What one of a container's GPUs would take of one card. Price and placement both rest on this.
struct Portion {
  std::int64_t memory_mib = 0;
  std::int64_t cores = 0;
  std::int64_t copies = 0;           // how many of the container's GPUs the empty card can supply; 0 if it is too small
  const SliceSize* slice = nullptr;  // of the card's own, if it is cut on demand
};

Portion portion(const ContainerRequest& request, const Card& card, const Profile& profile);

/// A share of a card of this size, rounded as the dialect's scheduler rounds it. It is never 0.
std::int64_t share_mib(const api::Share& share, std::int64_t card_mib, const Profile& profile);

/// The memory that the dialect's scheduler believes the card to have.
std::int64_t usable_mib(const Card& card, const Profile& profile);

/// The memory that the card's portions can add up to. Rounding and time-slicing make that more than it has.
std::int64_t capacity_mib(const ContainerRequest& request, const Card& card, const Profile& profile);

/// Whether the container's memory cannot be told without knowing the card.
bool needs_card_size(const ContainerRequest& request, const Profile& profile);

/// Whether the pod's scheduler will look at such a node at all.
bool is_open(const Shape& shape, const PodRequest& pod_request);

}  // namespace gpugate::devices
