#include "devices/inventory/card_table.hpp"

#include "base/text.hpp"
#include "devices/profile/built_in_data.hpp"

namespace gpugate::devices {
namespace {

CardModel read_card_model(const Field& entry) {
  entry.allow_only({"model", "memoryMiB", "family", "names", "labels", "migSlots", "migMiB"});
  CardModel card{entry.required("model"),
                 entry["memoryMiB"].integer_in(1, largest_card_mib),
                 entry.required("family"),
                 entry["names"].strings(),
                 {},
                 entry["migSlots"].integer(usual_mig_slots),
                 {}};
  for (const auto& [key, patterns] : entry["labels"].members()) {
    for (auto& pattern : patterns.strings()) card.labels.emplace_back(key, std::move(pattern));
  }
  // The slices are 1g, 2g and so on, but the last is the whole card.
  const auto sizes = entry["migMiB"].items();
  for (const auto& size : sizes) {
    const auto position = std::ssize(card.mig_sizes) + 1;
    card.mig_sizes.push_back({size.integer(), position < std::ssize(sizes) ? card.mig_slots / position : 1});
  }
  return card;
}

const std::vector<CardModel>& card_table() {
  static const auto table = [] {
    std::vector<CardModel> cards;
    const auto file = built_in_data("devices/tables/cards.yaml");
    std::ranges::transform(file.front().root().items(), std::back_inserter(cards), read_card_model);
    return cards;
  }();
  return table;
}

}  // namespace

const CardModel* identify_card(const StringMap& labels, std::string_view model) {
  for (const auto& card : card_table()) {
    for (const auto& [key, pattern] : card.labels) {
      if (const auto* value = labels.find(key); value != nullptr && matches_glob(pattern, *value)) return &card;
    }
  }
  if (model.empty()) return nullptr;
  const auto found = std::ranges::find_if(card_table(), [&](const CardModel& card) {
    return std::ranges::any_of(card.names, [&](const std::string& name) { return has_words(model, name); });
  });
  return found != card_table().end() ? &*found : nullptr;
}

const CardModel* nearest_card(std::string_view model, std::int64_t memory_mib) {
  if (model.empty()) return nullptr;
  const auto distance = [&](const CardModel& card) { return std::abs(card.memory_mib - memory_mib); };
  const CardModel* nearest = nullptr;
  for (const auto& card : card_table()) {
    if (has_words(model, card.family) && (nearest == nullptr || distance(card) < distance(*nearest))) nearest = &card;
  }
  return nearest;
}

}  // namespace gpugate::devices
