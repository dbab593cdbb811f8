#include "cli/usage.hpp"

#include <fmt/format.h>

#include <ostream>

#include "cli/check_report.hpp"
#include "cli/commands.hpp"
#include "cli/sources.hpp"
#include "webhook/admission/messages.hpp"

namespace gpugate::cli {
namespace {

using cache::ClusterState;
using quota::Dimension;

constexpr std::size_t largest_pods_shown = 5;

json::array largest_pods(const quota::Quota& quota, const quota::UsageIndex& index) {
  std::vector<std::pair<std::string, quota::Charge>> pods;
  for (const auto& [name, pod] : index.pods()) {
    const auto& consumer = pod.consumer;
    if (std::ranges::all_of(quota.limits, [&](const auto& limit) { return consumer.against(quota, limit).zero(); }))
      continue;
    auto& charge = pods.emplace_back(name, quota::Charge{}).second;
    for (const auto& line : consumer.usage) {
      if (!quota::repeats_a_charge(line.family)) charge = charge + line.charge;
    }
  }
  std::ranges::sort(pods, [](const auto& a, const auto& b) {
    return std::tie(b.second.memory_mib, b.second.cores, a.first) <
           std::tie(a.second.memory_mib, a.second.cores, b.first);
  });
  pods.resize(std::min(pods.size(), largest_pods_shown));
  json::array list;
  for (const auto& [name, charge] : pods)
    list.push_back(json::object{{"name", name}, {"charge", charge_to_json(charge)}});
  return list;
}

json::array describe_quotas(const ClusterState& state, const std::string& only) {
  json::array list;
  for (const auto& name_space : only.empty() ? state.quotas.namespaces() : std::vector{only}) {
    const auto& pods = state.pods.in(name_space);
    for (const auto& quota : state.quotas.in(name_space)) {
      if (quota.limits.empty()) continue;
      json::array limits;
      for (const auto& limit : quota.limits) limits.push_back(describe_limit(limit, pods.used(quota, limit)));
      list.push_back(json::object{
          {"namespace", name_space}, {"name", quota.name}, {"limits", limits}, {"pods", largest_pods(quota, pods)}});
    }
  }
  return list;
}

/// Several dialects can see the same cards. A register names them, so it is preferred to labels.
std::vector<const devices::NodeCards*> distinct_offers(const devices::GpuNode& node) {
  std::vector<const devices::NodeCards*> offers;
  for (const bool registered : {true, false}) {
    for (const auto& offer : node.offers) {
      const auto& profile = *offer.profile;
      const auto same_cards = [&](const devices::NodeCards* other) {
        return other->profile->quota_of == profile.quota_of;
      };
      if (profile.inventory.annotation.empty() != registered && std::ranges::none_of(offers, same_cards))
        offers.push_back(&offer);
    }
  }
  return offers;
}

json::array describe_nodes(const ClusterState& state) {
  json::array list;
  for (const auto& [name, node] : state.nodes.inventory().nodes()) {
    if (node.presence != devices::GpuNode::Presence::present) continue;
    json::array cards;
    for (const auto* offer : distinct_offers(node)) {
      const auto uses = state.pods.occupancy().of(node, *offer);
      const auto identities = offer->identities();
      for (std::size_t i = 0; i < uses.size(); ++i) {
        const auto& card = offer->shape->cards[i];
        cards.push_back(json::object{{"id", (*identities)[i].id},
                                     {"model", card.model},
                                     {"memoryMiB", card.memory_mib},
                                     {"usedMemoryMiB", uses[i].memory_mib},
                                     {"cores", card.cores},
                                     {"usedCores", uses[i].cores}});
      }
    }
    list.push_back(json::object{{"name", name}, {"cards", cards}});
  }
  return list;
}

/// The cells "used", "/ limit unit", a bar, and a percentage.
void append_gauge(std::vector<Table::Cell>& row, std::int64_t used, std::int64_t limit, std::string_view unit,
                  int width) {
  const double full_or_empty = used > 0 ? 1 : 0;
  const double part = limit > 0 ? static_cast<double>(used) / static_cast<double>(limit) : full_or_empty;
  const int filled = std::clamp(static_cast<int>(std::min(part, 1.0) * width), used > 0 ? 1 : 0, width);
  std::string bar;
  for (int i = 0; i < width; ++i) bar += i < filled ? "█" : "░";
  constexpr double nearly_full = 0.9;
  const auto within = part >= nearly_full ? Style::yellow : Style::green;
  row.insert(row.end(), {{fmt::format("{} / {}", used, limit), Style::plain, true},
                         {std::string(unit)},
                         {bar, used > limit ? Style::red : within},
                         {fmt::format("{:.0f}%", part * 100), Style::plain, true}});
}

void print_quota(const Field& quota, const Terminal& terminal) {
  *terminal.out << terminal.paint(Style::bold, fmt::format("{}/{}", quota["namespace"].text(), quota["name"].text()))
                << '\n';
  print_limits(quota["limits"], terminal);
  Table pods;
  std::string heading = "largest pods";
  for (const auto& pod : quota["pods"].items()) {
    const auto figure = [&](Dimension dimension, std::string_view key) {
      return Table::Cell{admission::amount_text(dimension, Amount(pod["charge"][key].integer())), Style::plain, true};
    };
    pods.add({{std::exchange(heading, ""), Style::dim},
              {pod["name"].string()},
              figure(Dimension::devices, "devices"),
              figure(Dimension::memory, "memoryMiB"),
              figure(Dimension::cores, "cores")});
  }
  pods.print(terminal, "  ");
}

void print_nodes(const Field& nodes, const Terminal& terminal) {
  Table table;
  for (const auto& node : nodes.items()) {
    auto name = node["name"].string();
    for (const auto& card : node["cards"].items()) {
      std::vector<Table::Cell> row{
          {std::exchange(name, ""), Style::bold}, {card["id"].string()}, {card["model"].string()}};
      append_gauge(row, card["usedMemoryMiB"].integer(), card["memoryMiB"].integer(), "MiB", 10);
      append_gauge(row, card["usedCores"].integer(), card["cores"].integer(), "cores", 10);
      table.add(std::move(row));
    }
  }
  table.print(terminal, "");
  if (nodes.items().empty()) *terminal.out << "No node has a card.\n";
}

void print_text(const Field& report, const std::string& only, bool nodes, const Terminal& terminal) {
  std::string_view gap;
  for (const auto& budget : report["budgets"].items()) {
    *terminal.out << std::exchange(gap, "\n");
    print_budget(budget, terminal);
  }
  for (const auto& quota : report["quotas"].items()) {
    *terminal.out << std::exchange(gap, "\n");
    print_quota(quota, terminal);
  }
  if (gap.empty()) {
    *terminal.out << terminal.paint(Style::plain, only.empty() ? "No namespace has a GPU quota."
                                                               : "Namespace " + only + " has no GPU quota.")
                  << '\n';
  }
  if (nodes) *terminal.out << '\n';
  if (nodes) print_nodes(report["nodes"], terminal);
}

void load_for_usage(BlockingClient& client, const std::string& only, bool nodes, cache::Cache& cache,
                    const Terminal& terminal) {
  const auto need = [&](const api::Kind& kind, const std::string& name_space) {
    if (!load_live(client, kind, name_space, cache)) throw std::runtime_error(lacking(kind, name_space));
  };
  if (nodes) {
    need(api::node_kind(), "");
  } else if (!load_live(client, api::node_kind(), "", cache)) {
    terminal.note(lacking(api::node_kind(), "") + ", so percentages and whole cards are priced on an assumed card");
  }
  need(api::resource_quota_kind(), only);
  need(api::pod_kind(), nodes ? "" : only);
  load_budgets(client, only, nodes || only.empty(), cache, terminal);
}

}  // namespace

json::object describe_limit(const quota::Limit& limit, Amount used) {
  constexpr std::array units{"GPUs", "MiB", "cores", "cores"};
  return {{"key", limit.key},
          {"unit", units.at(static_cast<std::size_t>(limit.dimension))},
          {"used", used.value()},
          {"limit", limit.hard.value()}};
}

void print_limits(const Field& limits, const Terminal& terminal) {
  Table table;
  for (const auto& limit : limits.items()) {
    std::vector<Table::Cell> row{{limit["key"].string()}};
    append_gauge(row, limit["used"].integer(), limit["limit"].integer(), limit["unit"].text(), 20);
    table.add(std::move(row));
  }
  table.print(terminal, "  ");
}

int usage(const CommonOptions& common, const UsageOptions& options, const Terminal& terminal) {
  const auto config = config::load_config(common.files);
  cache::Cache cache(config, {});
  auto only = common.name_space;
  if (common.cluster.empty()) {
    BlockingClient client(common, terminal);
    if (only.empty() && !options.all_namespaces) only = client.name_space();
    load_for_usage(client, only, options.nodes, cache, terminal);
  } else {
    load_files(common.cluster, only.empty() ? "default" : only, *terminal.in, cache);
  }
  note_skipped_nodes(cache, terminal);
  note_assumed_namespaces(cache, terminal);

  const json::value report = cache.read([&](const ClusterState& state) {
    return json::object{{"budgets", describe_budgets(state, only)},
                        {"quotas", describe_quotas(state, only)},
                        {"nodes", options.nodes ? describe_nodes(state) : json::array()}};
  });
  if (common.output == Output::text) {
    print_text(Field(report), only, options.nodes, terminal);
  } else {
    terminal.print(report, common.output);
  }
  return 0;
}

}  // namespace gpugate::cli
