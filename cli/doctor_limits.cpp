#include <fmt/format.h>

#include <boost/json/parse.hpp>

#include "base/text.hpp"
#include "cli/doctor.hpp"
#include "webhook/admission/messages.hpp"
#include "webhook/admission/quota_lint.hpp"

namespace gpugate::cli {
namespace {

using cache::ClusterState;

std::vector<std::string> judged_namespaces(const ClusterState& state) {
  auto names = state.quotas.namespaces();
  std::erase_if(names, [&](const std::string& name) { return state.config->is_exempt(name); });
  return names;
}

void check_keys(const std::string& title, const quota::Quota& quota, const ClusterState& state, CheckReport& report) {
  for (auto& mistake : admission::lint_quota(quota, state)) {
    auto message = fmt::format("{}: {}", title, mistake.problem);
    if (mistake.refused) {
      report.problem(std::move(message), std::move(mistake.fix));
    } else {
      report.warning(std::move(message), std::move(mistake.fix));
    }
  }
}

void check_totals(const std::string& opening, const quota::Quota& quota, const quota::CountedPods& pods,
                  CheckReport& report) {
  for (const auto& limit : quota.limits) {
    const auto used = pods.used(quota, limit);
    if (used <= limit.hard) continue;
    report.warning(
        fmt::format("{} {}, {}: used {}, limit {}", opening, quota.name, limit.key,
                    admission::amount_text(limit.dimension, used), admission::amount_text(limit.dimension, limit.hard)),
        "its pods keep running, but new ones are refused; raise the limit, or end some (gpugate usage "
        "shows the largest)");
  }
}

bool limits_any_model(const ClusterState& state) {
  const auto has_one = [](const quota::Quota& quota) {
    return std::ranges::any_of(quota.limits, [](const quota::Limit& limit) { return !limit.models.empty(); });
  };
  return std::ranges::any_of(state.budgets.in(), has_one) ||
         std::ranges::any_of(judged_namespaces(state), [&](const std::string& name) {
           return std::ranges::any_of(state.quotas.in(name), has_one);
         });
}

void check_unnamed_models(const ClusterState& state, CheckReport& report) {
  std::vector<std::string> nodes;
  for (const auto& [name, node] : state.nodes.inventory().nodes()) {
    const auto is_unnamed = [](const devices::NodeCards& offer) {
      return offer.shape->cards.front().product().empty();
    };
    if (std::ranges::any_of(node.offers, is_unnamed)) nodes.push_back(name);
  }
  if (nodes.empty() || !limits_any_model(state)) return;
  report.warning(fmt::format("no limit on a model counts the cards of {}, which name no model",
                             admission::listed(std::move(nodes))),
                 "run the vendor's node labeller there, or give the pool a model");
}

}  // namespace

void check_quotas(const ClusterState& state, CheckReport report) {
  std::set<const devices::Profile*> on_offer;
  for (const auto* profile : state.config->catalog.enabled()) {
    if (!state.nodes.inventory().groups(*profile).empty())
      on_offer.insert(state.config->catalog.find(profile->quota_of));
  }
  std::int64_t limited = 0;
  for (const auto& name : judged_namespaces(state)) {
    for (const auto& quota : state.quotas.in(name))
      check_keys(fmt::format("quota {}/{}", name, quota.name), quota, state, report);
    if (!has_gpu_limit(state.quotas.in(name))) continue;
    ++limited;
    for (const auto* profile : on_offer) {
      const auto counts_it = [&](const quota::Quota& /*quota*/, const quota::Limit& limit) {
        return limit.counts(profile->name) ||
               std::ranges::any_of(state.nodes.inventory().products(profile),
                                   [&](const std::string& product) { return limit.names(product); });
      };
      if (any_limit(state.accounts_of(name), counts_it)) continue;
      const auto& memory = profile->resource(devices::Value::memory);
      const auto& count = profile->resource(devices::Value::count);
      report.warning(
          fmt::format("namespace {} has a GPU quota, but nothing limits {}, which the nodes offer", name, count),
          fmt::format("add limits.{}, or gpugate.io/memory, which counts every dialect",
                      memory.empty() ? count : memory));
    }
  }
  check_unnamed_models(state, report);
  report.otherwise(fmt::format("the keys are sound; GPU quotas cover {}", counted(limited, "namespace")));
}

void check_budgets(const ClusterState& state, CheckReport report) {
  std::set<std::string> covered;
  for (const auto& budget : state.budgets.in()) {
    const auto title = "budget " + budget.name;
    check_keys(title, budget, state, report);
    const auto members = state.members.namespaces_of(budget.name);
    covered.insert(members.begin(), members.end());
    if (members.empty())
      report.warning(title + " selects no namespace", "label the team's namespaces, or correct its namespaceSelector");
    for (const auto& name : members) {
      if (!state.config->is_exempt(name)) continue;
      report.warning(
          fmt::format("{} selects the exempt namespace {}, whose pods count but are never refused", title, name),
          "narrow its namespaceSelector");
    }
    if (const auto status = json::parse(budget.status);
        Field(status)["observedGeneration"].integer() != budget.generation) {
      report.warning(
          fmt::format("no replica has reported on {} since it was last changed, so it may not be enforced", title),
          "if this lasts more than 15 s, upgrade the chart and the image together, and read the replicas' logs");
    }
  }
  report.otherwise(state.budgets.in().empty()
                       ? "there are no budgets"
                       : fmt::format("{} over {}, with sound keys", counted(std::ssize(state.budgets.in()), "budget"),
                                     counted(std::ssize(covered), "namespace")));
}

void check_usage(const ClusterState& state, CheckReport report) {
  for (const auto& name : judged_namespaces(state)) {
    for (const auto& quota : state.quotas.in(name))
      check_totals(fmt::format("namespace {} is over quota", name), quota, quota::CountedPods(state.pods.in(name)),
                   report);
  }
  for (const auto& budget : state.budgets.in())
    check_totals("a team is over budget", budget, state.account_of(budget).pods, report);
  report.otherwise("no namespace is over its quota, and no team over its budget");
}

}  // namespace gpugate::cli
