#include "devices/forecast/card_order.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace gpugate::devices {
namespace {

/// Lower goes first.
double rank(const CardState& candidate, SortKey key, const Weights& weights) {
  const auto& card = *candidate.card;
  const CardUsage total{card.slots, card.memory_mib, card.cores};
  switch (key) {
    case SortKey::most_loaded:
      return -load(candidate.use, total, weights);
    case SortKey::least_loaded:
      return load(candidate.use, total, weights);
    case SortKey::most_memory:
      return static_cast<double>(-candidate.use.memory_mib);
    case SortKey::least_memory:
      return static_cast<double>(candidate.use.memory_mib);
    case SortKey::fewest_sharers:
      return static_cast<double>(candidate.use.sharers);
    case SortKey::highest_numa:
      return static_cast<double>(-card.numa);
    case SortKey::lowest_numa:
      return static_cast<double>(card.numa);
    case SortKey::highest_index:
      return static_cast<double>(-card.index);
    case SortKey::lowest_index:
      break;
  }
  return static_cast<double>(card.index);
}

/// An empty or unknown policy spreads.
const std::vector<SortKey>& order_named(std::string_view word, const PlacementRules& rules) {
  if (const auto* order = lookup(rules.card_orders, word)) return *order;
  if (const auto* spread = lookup(rules.card_orders, std::string_view("spread"))) return *spread;
  return rules.card_orders.at(rules.card_policy);
}

void read_card_policy(std::string_view text, const PlacementRules& rules, bool numa_bind, PlacementPolicy& policy) {
  const bool is_list = text.find(',') != std::string_view::npos || text == "numa";
  auto& keys = policy.cards.keys;
  for (const auto piece : split(text, ',')) {
    const auto word = trim(piece);
    if (word == "mutex") {
      policy.idle_cards_only = true;
    } else if (is_list && word == "numa") {
      keys.push_back(SortKey::highest_numa);
    } else if (const auto* order = lookup(rules.card_orders, is_list ? word : piece)) {
      keys.push_back(order->front());
    } else if (!word.empty() && word != "topology-aware") {
      policy.warnings.push_back(
          fmt::format("annotation {} has \"{}\", which the scheduler ignores; it knows binpack, spread, numa, mutex "
                      "and topology-aware",
                      rules.card_policy_annotation, excerpt(piece)));
    }
  }
  if (is_list) {
    if (keys.empty()) keys.push_back(order_named("", rules).front());
    keys.push_back(SortKey::highest_index);
  } else {
    keys = order_named(text, rules);
  }
  if (numa_bind) keys.insert(keys.begin(), text == "binpack" ? SortKey::lowest_numa : SortKey::highest_numa);
}

std::optional<Weights> parse_weights(std::string_view text) {
  StringMap given;
  for (const auto& item : comma_items(text)) {
    const auto parts = split(item, '=');
    if (parts.size() != 2) return std::nullopt;
    given.add(trim(parts[0]), trim(parts[1]));
  }
  const auto slots = parse_digits(given.value("slot"));
  const auto cores = parse_digits(given.value("core"));
  const auto memory = parse_digits(given.value("memory"));
  if (!slots || !cores || !memory || std::ranges::distance(given) != 3) return std::nullopt;
  if (std::max({*slots, *cores, *memory}) == 0) return std::nullopt;
  return Weights{static_cast<double>(*slots), static_cast<double>(*cores), static_cast<double>(*memory)};
}

}  // namespace

double load(const CardUsage& used, const CardUsage& total, const Weights& weights) {
  if (total.sharers == 0 || total.cores == 0 || total.memory_mib == 0) return 0;
  const auto part = [](std::int64_t some, std::int64_t all) {
    return static_cast<double>(some) / static_cast<double>(all);
  };
  return 10 * ((weights.slots * part(used.sharers, total.sharers)) + (weights.cores * part(used.cores, total.cores)) +
               (weights.memory * part(used.memory_mib, total.memory_mib)));
}

bool CardOrder::operator()(const CardState& a, const CardState& b) const {
  for (const auto key : keys) {
    const double first = rank(a, key, weights);
    const double second = rank(b, key, weights);
    if (first != second) return first < second;
  }
  return false;
}

PlacementPolicy policy_for(const StringMap& annotations, const PlacementRules& rules, bool numa_bind) {
  PlacementPolicy policy;
  const auto* cards = annotations.find(rules.card_policy_annotation);
  read_card_policy(cards != nullptr ? *cards : rules.card_policy, rules, numa_bind, policy);

  policy.nodes = rules.node_policy;
  if (const auto* nodes = annotations.find(rules.node_policy_annotation)) {
    policy.nodes = *nodes == "spread" ? PlacementRules::NodePolicy::spread : PlacementRules::NodePolicy::binpack;
    if (*nodes != "spread" && *nodes != "binpack") {
      policy.warnings.push_back(
          fmt::format("annotation {} is \"{}\", which the scheduler takes as binpack; it knows binpack and spread",
                      rules.node_policy_annotation, excerpt(*nodes)));
    }
  }
  if (const auto* text = annotations.find(rules.weights_annotation)) {
    const auto weights = parse_weights(*text);
    policy.cards.weights = weights.value_or(Weights{});
    if (!weights) {
      policy.warnings.push_back(
          fmt::format("annotation {} is \"{}\", which the scheduler will refuse; write it like slot=1,core=1,memory=3",
                      rules.weights_annotation, excerpt(*text)));
    }
  }
  return policy;
}

}  // namespace gpugate::devices
