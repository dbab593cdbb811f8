#include "devices/demand.hpp"

#include <fmt/format.h>

#include "devices/asks.hpp"
#include "devices/dialect.hpp"
#include "devices/node_reader.hpp"

namespace gpugate::devices {
namespace {

Demand start_demand(const Pod& pod, const Dialect& dialect, const Setting& setting) {
  const auto* sharer = sharing_scheduler(pod, *setting.catalog);
  const auto* profile = dialect.profile;
  const bool hosted = sharer != nullptr && includes(sharer->cards_from, profile->name);
  const bool stock = !dialect.managed && !setting.inventory->groups(*profile).empty();
  return {
      profile,  hosted ? sharer : profile, dialect.managed, stock, {}, Selection(pod.annotations, profile->selectors),
      pod.nodes};
}

void read_asks(const Pod& pod, Stage stage, Demand& demand, Reading& reading) {
  if (demand.profile->asks_by_annotation()) {
    read_shares(pod, demand, reading);
    return;
  }
  for (std::size_t i = 0; i < pod.containers.size() && !reading.fault; ++i) {
    if (speaks(pod.containers[i], *demand.profile)) read_limits(pod, i, stage, demand, reading);
    if (!reading.fault) read_slices(pod, i, demand, reading);
  }
}

/// Nobody can say what an invalid request will be given, so each GPU in it counts as a whole card.
void ask_for_whole_cards(const Pod& pod, Demand& demand) {
  const auto& profile = *demand.profile;
  const auto add = [&](std::size_t container, std::string_view count) {
    const auto quantity = parse_quantity(count);
    auto ask = plain_ask(pod, container);
    if (quantity && !quantity->negative && !profile.count_is_slice_width) {
      ask.count = std::clamp<std::int64_t>(quantity->value.value(), 1, most_cards);
    }
    ask.cores = profile.cores_per_device;
    demand.asks.push_back(std::move(ask));
  };
  demand.asks.clear();
  if (profile.asks_by_annotation()) add(pod.containers.size() - 1, pod.annotations.value(profile.shares.count));
  for (std::size_t i = 0; i < pod.containers.size(); ++i) {
    const auto& limits = pod.containers[i].limits;
    if (speaks(pod.containers[i], profile)) add(i, limits.value(profile.resources[Value::count]));
    for (const auto& [resource, count] : limits) {
      if (!profile.slice_prefix.empty() && resource.starts_with(profile.slice_prefix) && count != "0") add(i, count);
    }
  }
}

/// The key by which a user would recognise the dialect in their pod.
std::string sign_of(const Pod& pod, const Profile& profile) {
  if (pod.annotations.contains(profile.shares.fraction)) return profile.shares.fraction;
  if (pod.annotations.contains(profile.shares.memory)) return profile.shares.memory;
  for (const auto value : {Value::memory, Value::percentage, Value::cores, Value::count}) {
    const auto has_it = [&](const Container& container) { return container.limits.contains(profile.resources[value]); };
    if (std::ranges::any_of(pod.containers, has_it)) return profile.resources[value];
  }
  return profile.slice_prefix + "*";
}

}  // namespace

Reading read_demand(const Pod& pod, const Setting& setting, Stage stage) {
  Reading reading;
  for (const auto& dialect : dialects_of(pod, setting)) reading.demands.push_back(start_demand(pod, dialect, setting));
  if (reading.demands.empty()) return reading;

  auto& first = reading.demands.front();
  read_asks(pod, stage, first, reading);
  if (!reading.fault && reading.demands.size() > 1) {
    const auto& second = *reading.demands[1].profile;
    reading.fault = fmt::format("the pod asks for GPUs in two dialects, {} ({}) and {} ({}); keep one",
                                first.profile->name, sign_of(pod, *first.profile), second.name, sign_of(pod, second));
  }
  if (reading.fault) {
    for (auto& demand : reading.demands) ask_for_whole_cards(pod, demand);
  }
  if (reading.fault || !first.managed) reading.edits = {};
  return reading;
}

}  // namespace gpugate::devices
