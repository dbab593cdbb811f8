#include "webhook/admission/judgement.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "webhook/admission/messages.hpp"
#include "webhook/admission/policy.hpp"

namespace gpugate::admission {
namespace {

using api::Pod;
using Fit = devices::Price::Fit;

/// What the card's size is needed for; empty if the pod can go without.
std::string need_for_size(const Pod& pod, const PricedRequest& priced, std::span<const quota::Account> accounts) {
  const auto& profile = *priced.request.profile;
  const auto counts_a_guess = [&](const quota::Limit& limit) {
    const auto is_one = [&](const devices::ModelCharge& each) { return !each.sized && limit.names(each.model); };
    return limit.counts(profile.quota_of) || std::ranges::any_of(priced.price.models, is_one);
  };
  for (const auto& account : accounts) {
    for (const auto& quota : account.quotas) {
      for (const auto& limit : quota.limits) {
        if (limit.dimension == quota::Dimension::memory && counts_a_guess(limit) &&
            quota.covers(quota::scope_facts(pod)))
          return fmt::format("{} of {} {} must count", excerpt(limit.key), quota.noun, excerpt(quota.name));
      }
    }
  }
  return priced.request.has_percentage_to_rewrite() ? fmt::format("{} must be told", profile.scheduler_name()) : "";
}

void judge_fit(const Pod& pod, const PricedRequest& priced, const ClusterState& state, Decision& decision) {
  const auto& [request, price] = priced;
  // Another scheduler's rules, and so the nodes that it can use, are not known.
  const bool is_own = request.service == devices::Service::own;
  if (price.fit == Fit::never && is_own && state.denies_never_fits()) {
    decision.refuse(Reason::never_fits, never_fits_message(priced));
  } else if (price.fit == Fit::never && is_own) {
    decision.warn(first_line(never_fits_message(priced)));
  }
  const auto accounts =
      decision.lifted.quota || price.sized() ? std::vector<quota::Account>() : state.accounts_of(pod.name_space);
  if (const auto need = price.sized() ? "" : need_for_size(pod, priced, accounts); !need.empty()) {
    decision.refuse(Reason::unknown_card_size, unknown_size_message(priced, state.nodes.inventory(), need));
  } else if (price.fit == Fit::no_cards && is_own) {
    decision.warn(no_cards_message(request, state.nodes.inventory()));
  } else if (!price.sized() && is_own && !request.profile->counts_only) {
    decision.warn(unsized_message(price));
  }
}

void judge_queue(const Pod& pod, const Evaluation& evaluation, const ClusterState& state, Decision& decision,
                 const std::optional<std::string>& named) {
  const auto scheduler = scheduler_for(pod, evaluation, state);
  for (const auto* profile : state.config->catalog.enabled()) {
    const auto kind = profile->scheduler.queues;
    const auto queues = state.queues(kind);
    if (queues.empty() || profile->scheduler_name() != scheduler) continue;
    const auto names =
        named ? std::vector{*named} : quota::queues_of(pod, kind, state.namespace_named(pod.name_space).annotations);
    for (const auto& priced : evaluation.priced_requests) {
      const auto excess = quota::queue_excess(queues, names, pod, priced);
      if (excess && excess->certain) {
        decision.refuse(Reason::queue_exceeded, queue_message(*excess, priced));
      } else if (excess) {
        decision.warn(queue_message(*excess, priced));
      }
    }
  }
}

}  // namespace

void judge_alone(const Pod& pod, const Evaluation& evaluation, const ClusterState& state, Decision& decision,
                 const std::optional<std::string>& queue) {
  decision.lifted = state.config->lifted_for(pod);
  const auto mode = state.mode(pod.name_space);
  for (const auto& warning : evaluation.warnings)
    decision.warn(mode == Mode::observe ? "if enforced: " + warning : warning);
  decision.warn(evaluation.hints);
  if (const auto* label = state.unknown_mode(pod.name_space); label != nullptr && !evaluation.priced_requests.empty()) {
    decision.warn(unknown_mode_message(pod.name_space, *label, mode));
  }
  if (evaluation.error) {
    decision.refuse(Reason::invalid_request, *evaluation.error);
    return;
  }
  judge_policy(pod, evaluation, state, decision);
  for (const auto& priced : evaluation.priced_requests) judge_fit(pod, priced, state, decision);
  judge_queue(pod, evaluation, state, decision, queue);
}

}  // namespace gpugate::admission
