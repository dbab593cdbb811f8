#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.hpp"
#include "cli/doctor.hpp"
#include "webhook/admission/evaluation.hpp"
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

bool limits_family(std::span<const quota::Quota> quotas, const std::string& family) {
  return std::ranges::any_of(quotas, [&](const quota::Quota& quota) {
    return std::ranges::any_of(quota.limits,
                               [&](const auto& limit) { return limit.family.empty() || limit.family == family; });
  });
}

}  // namespace

void check_cards(const cache::NodeStore& nodes, CheckReport report) {
  for (const auto& [node, why] : nodes.unreadable()) {
    report.problem(fmt::format("node {} is skipped: {}", node, why),
                   "restart its device plugin, which writes the annotation");
  }
  const auto& inventory = nodes.inventory();
  std::set<std::string> models;
  for (const auto& [name, node] : inventory.nodes()) {
    bool sized = false;
    for (const auto& offer : node.offers) {
      sized |= offer.shape->cards.front().memory_mib > 0;
      for (const auto& card : offer.shape->cards) models.insert(card.model);
    }
    if (sized) continue;
    report.warning(fmt::format("node {} does not say how much memory its cards have", name),
                   "run GPU feature discovery on it, or describe such cards under pools in the configuration");
  }
  models.erase("");
  if (inventory.nodes().empty()) {
    report.warning("no node has a card, so percentages and whole cards cannot be priced",
                   "check the device plugin, or describe the cards under pools in the configuration");
  }
  report.otherwise(
      fmt::format("cards on {}: {}", counted(std::ssize(inventory.nodes()), "node"), fmt::join(models, ", ")));
}

void check_quotas(const ClusterState& state, CheckReport report) {
  std::set<const devices::Profile*> on_offer;
  for (const auto* profile : state.config->catalog.enabled()) {
    if (!state.nodes.inventory().groups(*profile).empty())
      on_offer.insert(state.config->catalog.find(profile->quota_of));
  }
  std::int64_t limited = 0;
  for (const auto& name : judged_namespaces(state)) {
    for (const auto& quota : state.quotas.in(name)) {
      for (auto& mistake : admission::lint_quota(quota.hard, *state.config)) {
        auto message = fmt::format("quota {}/{}: {}", name, quota.name, mistake.problem);
        if (mistake.refused) {
          report.problem(std::move(message), std::move(mistake.fix));
        } else {
          report.warning(std::move(message), std::move(mistake.fix));
        }
      }
    }
    if (!has_gpu_limit(state.quotas.in(name))) continue;
    ++limited;
    for (const auto* profile : on_offer) {
      if (limits_family(state.quotas.in(name), profile->name)) continue;
      const auto& memory = profile->resource(devices::Value::memory);
      const auto& count = profile->resource(devices::Value::count);
      report.warning(
          fmt::format("namespace {} has a GPU quota, but nothing limits {}, which the nodes offer", name, count),
          fmt::format("add limits.{}, or gpugate.io/memory, which counts every dialect",
                      memory.empty() ? count : memory));
    }
  }
  report.otherwise(fmt::format("the keys are sound; GPU quotas cover {}", counted(limited, "namespace")));
}

void check_usage(const ClusterState& state, CheckReport report) {
  for (const auto& name : judged_namespaces(state)) {
    for (const auto& quota : state.quotas.in(name)) {
      for (const auto& limit : quota.limits) {
        const auto used = state.pods.in(name).used(quota, limit);
        if (used <= limit.hard) continue;
        report.warning(fmt::format("namespace {} is over quota {}, {}: used {}, limit {}", name, quota.name, limit.key,
                                   admission::amount_text(limit.dimension, used),
                                   admission::amount_text(limit.dimension, limit.hard)),
                       "its pods keep running, but new ones are refused; raise the limit, or end some (gpugate usage "
                       "shows the largest)");
      }
    }
  }
  report.otherwise("no namespace is over its quota");
}

void check_pod(api::Pod pod, const ClusterState& state, CheckReport& report) {
  if (pod.finished || state.config->is_exempt(pod.name_space)) return;
  // Its scheduler set this, and its successor will not have it.
  pod.nodes.node_name.clear();
  admission::Decision decision;
  judge_alone(pod, evaluate(pod, state, devices::Stage::draft, admission::Hints::skip), state, decision);
  if (!decision.refusal) return;
  const auto& [reason, message] = *decision.refusal;
  report.warning(fmt::format("pod {}/{} would be refused today ({}): {}", pod.name_space, pod.name, name_of(reason),
                             first_line(message)),
                 "it keeps running, but could not be replaced; change its template");
}

}  // namespace gpugate::cli
