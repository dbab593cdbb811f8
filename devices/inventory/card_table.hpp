#pragma once

#include "base/amount.hpp"
#include "devices/profile/profile.hpp"

// devices/tables/cards.yaml, which explains the fields.
namespace gpugate::devices {

inline constexpr std::int64_t usual_mig_slots = 7;

struct CardModel {
  std::string model;
  std::int64_t memory_mib = 0;
  std::string family;
  std::vector<std::string> names;
  std::vector<std::pair<std::string, std::string>> labels;
  std::int64_t mig_slots = usual_mig_slots;
  std::vector<SliceSize> mig_sizes;
};

/// The card that a node's labels, or else its model's name, stand for beyond doubt. Null if there is none.
const CardModel* identify_card(const StringMap& labels, std::string_view model);

/// Of the model's family, the card that is nearest in size. Null if the family is unknown.
const CardModel* nearest_card(std::string_view model, std::int64_t memory_mib);

/// The cores of a MIG slice, in percent of its card.
constexpr std::int64_t slice_cores(std::int64_t width, std::int64_t slots) {
  return divide_up(100 * std::min(width, slots), slots);
}

}  // namespace gpugate::devices
