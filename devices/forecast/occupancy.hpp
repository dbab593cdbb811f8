#pragma once

#include <map>

#include "devices/pricing/price.hpp"

namespace gpugate::devices {

struct CardUsage {
  std::int64_t sharers = 0;
  std::int64_t memory_mib = 0;
  std::int64_t cores = 0;
  std::int64_t places = 0;  // a bit mask of where its slices lie

  CardUsage& operator+=(const CardUsage& other) {
    sharers += other.sharers;
    memory_mib += other.memory_mib;
    cores += other.cores;
    places += other.places;
    return *this;
  }
};

/// One container's part of one card.
struct CardAllocation {
  std::string card;   // its id; or any other name, if the pod does not say which card it has
  std::string slice;  // the resource of a fixed MIG slice
  std::int64_t memory_mib = 0;
  std::int64_t cores = 0;
  std::int64_t place = 0;  // as in SliceSize
};

/// Where a pod runs, and on what.
struct Allocation {
  std::string node;
  std::vector<CardAllocation> cards;
};

/// Reads it from the scheduler's record on the pod. The pod's owner can edit that, so it never lowers a charge.
Allocation allocation_of(const api::Pod& pod, const PodRequest& pod_request, const Price& price);

/// The present use of every card.
class Occupancy {
 public:
  void add(const Allocation& allocation) { change(allocation, 1); }
  void remove(const Allocation& allocation) { change(allocation, -1); }

  /// In the shape's order. Allocations that name no card of the node are laid on the least used ones.
  [[nodiscard]] std::vector<CardUsage> of(const GpuNode& node, const NodeCards& offer) const;

 private:
  void change(const Allocation& allocation, std::int64_t sign);

  ByName<std::map<std::pair<std::string, std::string>, CardUsage>> nodes_;  // by card and slice
};

}  // namespace gpugate::devices
