#include <fmt/format.h>

#include <ostream>

#include "base/text.hpp"
#include "cli/sources.hpp"
#include "cli/usage.hpp"

namespace gpugate::cli {
namespace {

/// `used` and `used_in` give a limit's figure for the whole budget, and for one of the namespaces.
template <class Used, class UsedIn>
json::object describe_budget(const quota::Quota& budget, std::span<const std::string> members, Used used,
                             UsedIn used_in) {
  json::array limits;
  for (const auto& limit : budget.limits) limits.push_back(describe_limit(limit, used(limit)));
  json::array namespaces;
  for (const auto& name : members) {
    json::object figures;
    for (const auto& limit : budget.limits) figures[limit.key] = used_in(name, limit).value();
    namespaces.push_back(json::object{{"name", name}, {"used", figures}});
  }
  return {{"name", budget.name}, {"limits", limits}, {"namespaces", namespaces}, {"published", false}};
}

bool load_members(BlockingClient& client, const std::string& only, cache::Cache& cache) {
  const auto others = cache.read([&](const cache::ClusterState& state) {
    std::set<std::string> names;
    for (const auto& budget : state.members.budgets_of(only)) {
      for (const auto& member : state.members.namespaces_of(budget)) names.insert(member);
    }
    names.erase(only);
    return names;
  });
  return std::ranges::all_of(others,
                             [&](const std::string& name) { return load_live(client, api::pod_kind(), name, cache); });
}

}  // namespace

void load_budgets(BlockingClient& client, const std::string& only, bool has_all_pods, cache::Cache& cache,
                  const Terminal& terminal) {
  const auto has_none = [](const cache::ClusterState& state) { return state.budgets.in().empty(); };
  if (load_live(client, api::budget_kind(), "", cache) &&
      (cache.read(has_none) ||
       (load_live(client, api::namespace_kind(), "", cache) && (has_all_pods || load_members(client, only, cache)))))
    return;
  cache.clear(api::budget_kind());
  if (!load_live(client, api::applied_budget_kind(), only, cache))
    terminal.note(lacking(api::applied_budget_kind(), only) + ", so no budget is shown");
}

json::array describe_budgets(const cache::ClusterState& state, const std::string& only) {
  json::array list;
  for (const auto& budget : state.budgets.in()) {
    const auto members = state.members.namespaces_of(budget.name);
    if (!only.empty() && !includes(members, only)) continue;
    list.push_back(describe_budget(
        budget, members, [&](const quota::Limit& limit) { return state.account_of(budget).pods.used(budget, limit); },
        [&](const std::string& name, const quota::Limit& limit) { return state.pods.in(name).used(budget, limit); }));
  }
  for (const auto& name_space : only.empty() ? state.applied_budgets.namespaces() : std::vector{only}) {
    for (const auto& copy : state.applied_budgets.in(name_space)) {
      if (state.budgets.find(copy.name) != nullptr) continue;
      auto described = describe_budget(
          copy, {&name_space, 1}, [&](const quota::Limit& limit) { return shown_in(copy.used, limit); },
          [&](const std::string& /*name*/, const quota::Limit& limit) { return shown_in(copy.used_here, limit); });
      described["published"] = true;
      list.push_back(std::move(described));
    }
  }
  return list;
}

void print_budget(const Field& budget, const Terminal& terminal) {
  *terminal.out << terminal.paint(Style::bold, "budget " + budget["name"].string()) << '\n';
  print_limits(budget["limits"], terminal);
  Table table;
  std::vector<Table::Cell> heading{{"namespace", Style::dim}};
  for (const auto& limit : budget["limits"].items()) heading.push_back({limit["key"].string(), Style::dim, true});
  table.add(std::move(heading));
  const auto members = budget["namespaces"].items();
  std::int64_t idle = 0;
  for (const auto& member : members) {
    std::vector<Table::Cell> row{{member["name"].string()}};
    bool uses_any = false;
    for (const auto& limit : budget["limits"].items()) {
      const auto used = member["used"][limit["key"].text()].integer();
      uses_any |= used > 0;
      row.push_back({fmt::format("{} {}", used, limit["unit"].text()), Style::plain, true});
    }
    constexpr std::size_t most_shown_idle = 10;
    if (uses_any || members.size() <= most_shown_idle) {
      table.add(std::move(row));
    } else {
      ++idle;
    }
  }
  if (idle < std::ssize(members)) table.print(terminal, "  ");
  if (idle > 0) *terminal.out << fmt::format("  Nothing is used in {}.\n", counted(idle, "namespace"));
  if (members.empty()) *terminal.out << "  It selects no namespace.\n";
}

}  // namespace gpugate::cli
