#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.hpp"
#include "cli/doctor.hpp"
#include "devices/inventory/offered_cards.hpp"
#include "webhook/admission/judgement.hpp"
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
    return std::ranges::any_of(quota.limits, [&](const auto& limit) { return limit.counts(family); });
  });
}

/// HAMi's webhook routes pods in every namespace, and gpugate leaves those of an exempt one alone.
void check_exempt_pod(const api::Pod& pod, const ClusterState& state, CheckReport& report) {
  const auto& catalog = state.config->catalog;
  const auto requests = read_requests(pod, state.context_of(pod), devices::Stage::final).requests;
  if (std::ranges::none_of(requests, [&](const auto& request) {
        return catalog.is_led(*request.profile) && pod.names_scheduler(request.profile->scheduler_name());
      }))
    return;
  report.warning(fmt::format("pod {}/{} needs {}, but gpugate routes no pod of an exempt namespace", pod.name_space,
                             pod.name, pod.scheduler),
                 fmt::format("unless its template names that scheduler or HAMi's webhook stays on, list {} under "
                             "exemptions in place of exemptNamespaces",
                             pod.name_space));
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
    bool unsized = false;
    for (const auto& offer : node.offers) {
      const auto& shape = *offer.shape;
      unsized |= shape.cards.back().memory_mib == 0 && !shape.awaits_labels && !offer.profile->counts_only &&
                 offer.profile->defaults.unknown_card_mib == 0;
      for (const auto& card : shape.cards) models.insert(card.model);
    }
    if (!unsized) continue;
    report.warning(
        fmt::format("node {} does not say how much memory its cards have, so under a memory limit, pods that could get "
                    "them whole are refused",
                    name),
        fmt::format(
            "run GPU feature discovery on it, label it with {}, or set pools or unknownCardMiB in the configuration",
            devices::card_size_label));
  }
  models.erase("");
  if (inventory.nodes().empty()) {
    report.warning("no node has a card, so percentages and whole cards cannot be priced",
                   "check the device plugin, or describe the cards under pools in the configuration");
  }
  report.otherwise(
      fmt::format("cards on {}: {}", counted(std::ssize(inventory.nodes()), "node"), fmt::join(models, ", ")));
}

void check_modes(const ClusterState& state, CheckReport report) {
  for (const auto& name_space : state.namespaces.in()) {
    const auto* label = state.unknown_mode(name_space.name);
    if (label == nullptr) continue;
    report.warning(admission::unknown_mode_message(name_space.name, *label, state.config->mode),
                   "correct the label, or remove it");
  }
  report.otherwise("no namespace has a mode label that gpugate does not know");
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
  if (pod.finished || state.config->is_helper(pod.name_space)) return;
  if (state.config->is_exempt(pod.name_space)) {
    check_exempt_pod(pod, state, report);
    return;
  }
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
