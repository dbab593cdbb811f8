#include "devices/inventory/registers.hpp"

#include <fmt/format.h>

#include "base/json/parse.hpp"
#include "base/text.hpp"
#include "devices/inventory/card_table.hpp"

namespace gpugate::devices {
namespace {

constexpr std::string_view cut_on_demand = "mig";
constexpr std::string_view plain_mode = "hami-core";
constexpr std::int64_t largest_figure = largest_card_mib;

json::value parse(std::string_view text) {
  auto parsed = parse_json(text, {}, {.depth = 16, .kept_values = 100'000});
  if (!parsed.error.empty()) throw std::runtime_error(parsed.error);
  return std::move(parsed.value);
}

/// Builds a card from its columns, whichever form they came in. An absent column is empty.
ListedCard read_columns(const StringMap& columns, const Profile& profile) {
  const auto number = [&](std::string_view column) -> std::int64_t {
    const auto text = columns.value(column);
    // A card on no NUMA node in particular is reported as -1.
    if (text.empty() || (column == "numa" && text == "-1")) return 0;
    const auto value = parse_digits(text);
    if (!value || *value > largest_figure)
      throw std::runtime_error(fmt::format("bad {} \"{}\"", column, excerpt(text)));
    return *value;
  };
  const auto health = columns.value("health");
  if (!health.empty() && !parse_go_bool(health)) {
    throw std::runtime_error(fmt::format("bad health \"{}\"", excerpt(health)));
  }
  ListedCard listed{{}, {std::string(columns.value("id")), parse_go_bool(health).value_or(false)}};
  auto& card = listed.card;
  card.model = columns.value("model");
  card.memory_mib = number("memory") * profile.register_unit_mib();
  if (card.memory_mib > largest_card_mib) throw std::runtime_error("a card of more than 16 TiB");
  card.cores =
      profile.inventory.ignore_cores || number("cores") == 0 ? profile.units.cores_per_device : number("cores");
  if (number("slots") > 0) card.slots = number("slots");
  card.numa = number("numa");
  card.index = number("index");
  card.mode = columns.value("mode");
  return listed;
}

std::vector<SliceSize> read_sizes(const Field& record) {
  std::vector<SliceSize> sizes;
  for (const auto& entry : record["migProfiles"].items()) {
    SliceSize size{.memory_mib = entry["memoryMB"].integer_in(1, largest_figure),
                   .cores = std::clamp<std::int64_t>(entry["core"].integer(), 0, 100),
                   .width = parse_slice_name(entry["name"].text()).width};
    for (const auto& place : entry["placements"].items()) size.places.push_back(read_place(place));
    // HAMi lays the odd widths from the far end, which leaves the aligned places to the even ones.
    std::ranges::sort(size.places);
    if (size.width == 1 || size.width == 3) std::ranges::reverse(size.places);
    size.copies = std::max<std::int64_t>(std::ssize(size.places), 1);
    sizes.push_back(std::move(size));
  }
  std::ranges::sort(sizes, {}, [](const SliceSize& size) { return std::pair(size.memory_mib, size.width); });
  return sizes;
}

std::vector<ListedCard> read_json(std::string_view text, const Profile& profile) {
  const auto document = parse(text);
  std::vector<ListedCard> cards;
  for (const auto& record : Field(document).items()) {
    StringMap columns;
    for (const auto& [column, key] : profile.inventory.fields) columns.add(column, record[key].scalar());
    cards.push_back(read_columns(columns, profile));
    if (cards.back().card.mode == cut_on_demand) cards.back().card.sizes = read_sizes(record);
  }
  return cards;
}

std::vector<ListedCard> read_csv(std::string_view text, const Profile& profile) {
  const auto& source = profile.inventory;
  if (text.find(':') == std::string_view::npos) throw std::runtime_error("no record ends in a colon");
  std::vector<ListedCard> cards;
  for (const auto record : split(text, ':')) {
    const auto values = split(trim(record), ',');
    if (values.size() == 1) continue;
    if (values.size() < source.required_columns) {
      throw std::runtime_error(fmt::format("a record has {} fields, not {}", values.size(), source.required_columns));
    }
    StringMap columns{{"index", std::to_string(cards.size())}, {"mode", std::string(plain_mode)}};
    for (std::size_t i = 0; i < std::min(values.size(), source.columns.size()); ++i) {
      columns.add(source.columns[i], values[i]);
    }
    cards.push_back(read_columns(columns, profile));
  }
  return cards;
}

std::vector<SliceSize> known_sizes(const Card& card, const Profile& profile) {
  for (const auto& geometry : profile.inventory.geometries) {
    const auto named = [&](const std::string& part) { return card.model.find(part) != std::string::npos; };
    if (std::ranges::any_of(geometry.models, named)) return geometry.slices;
  }
  const auto* known = profile.scheduler.books_slice_cores ? nearest_card(card.model, card.memory_mib) : nullptr;
  return known != nullptr ? known->mig_sizes : std::vector<SliceSize>();
}

/// Where the register gives no figure, a slice's cores follow from its width, and that from how many fit.
void add_slice_cores(Card& card) {
  const auto* known = nearest_card(card.model, card.memory_mib);
  const auto slots = known != nullptr ? known->mig_slots : usual_mig_slots;
  for (auto& size : card.sizes) {
    const auto width = size.width > 0 ? size.width : std::max<std::int64_t>(slots / size.copies, 1);
    if (size.cores == 0) size.cores = slice_cores(width, slots);
  }
}

}  // namespace

std::vector<ListedCard> read_register(std::string_view text, const Profile& profile) {
  text = trim(text);
  auto cards = text.starts_with('[') ? read_json(text, profile) : read_csv(text, profile);
  for (auto& [card, identity] : cards) {
    if (card.mode == cut_on_demand && card.sizes.empty()) card.sizes = known_sizes(card, profile);
    if (profile.scheduler.books_slice_cores && !card.sizes.empty()) add_slice_cores(card);
    // A scheduler that compares modes literally knows two only, and falls back to the plain one.
    if (profile.keys.selectors.literal && card.sizes.empty()) card.mode = plain_mode;
  }
  return cards;
}

std::vector<ListedCard> read_slice_table(std::string_view text, const Profile& profile, const std::string& id_prefix) {
  const auto document = parse(text);
  const Field table(document);
  Card card;
  card.model = profile.name;
  std::int64_t widest = 1;
  for (const auto& entry : table["profiles"].members()) {
    const auto name = parse_slice_name(entry.first);
    if (name.width == 0 || name.gib == 0) continue;
    card.sizes.push_back({.memory_mib = name.gib * 1024, .width = name.width});
    card.memory_mib = std::max(card.memory_mib, name.gib * 1024);
    widest = std::max(widest, name.width);
  }
  if (card.sizes.empty()) throw std::runtime_error("it lists no slice sizes");
  for (auto& size : card.sizes) {
    size.cores = divide_up(card.cores * size.width, widest);
    size.copies = widest / size.width;
  }
  std::ranges::sort(card.sizes, {}, [](const SliceSize& size) { return std::pair(size.memory_mib, size.width); });

  std::vector<ListedCard> cards;
  for (const auto& device : table["devices"].items()) {
    card.index = device["index"].integer_in(0, most_cards);
    cards.push_back({card, {id_prefix + std::to_string(card.index)}});
  }
  return cards;
}

std::int64_t read_place(const Field& placement) {
  constexpr std::int64_t most_positions = 16;
  const auto size = placement["size"].integer_in(1, most_positions);
  const auto start = std::clamp<std::int64_t>(placement["start"].integer(), 0, most_positions);
  return ((std::int64_t{1} << size) - 1) << start;
}

SliceName parse_slice_name(std::string_view name) {
  SliceName parsed;
  for (const auto part : split(name, '.')) {
    const auto digits = std::min(part.find_first_not_of("0123456789"), part.size());
    const auto number = parse_digits(part.substr(0, digits)).value_or(0);
    if (number > most_cards) continue;
    if (part.substr(digits) == "g") parsed.width = number;
    if (part.substr(digits).starts_with("gb")) parsed.gib = number;
  }
  return parsed;
}

}  // namespace gpugate::devices
