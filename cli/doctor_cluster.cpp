#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.hpp"
#include "cli/doctor.hpp"
#include "devices/inventory/offered_cards.hpp"
#include "webhook/admission/judgement.hpp"
#include "webhook/admission/messages.hpp"

namespace gpugate::cli {
namespace {

using cache::ClusterState;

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
  const auto& [reason, message, is_steerable] = *decision.refusal;
  report.warning(fmt::format("pod {}/{} would be refused today ({}): {}", pod.name_space, pod.name, name_of(reason),
                             first_line(message)),
                 "it keeps running, but could not be replaced; change its template");
}

}  // namespace gpugate::cli
