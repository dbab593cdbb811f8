#include "webhook/admission/evaluation.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "devices/pricing/portion.hpp"
#include "webhook/admission/messages.hpp"
#include "webhook/admission/near_misses.hpp"

namespace gpugate::admission {
namespace {

using api::Pod;
using devices::ContainerRequest;
using devices::Value;
using Fit = devices::Price::Fit;

/// The API server refuses this before it calls a validator. A file or a mutator sees it first.
std::optional<std::string> unequal_request(const Pod& pod, const devices::Catalog& catalog) {
  for (const auto& container : pod.containers) {
    for (const auto& [resource, request] : container.requests) {
      const auto* limit = container.limits.find(resource);
      if (limit != nullptr && *limit == request) continue;
      if (catalog.uses_of(resource).empty() && catalog.slicer_of(resource) == nullptr) continue;
      const auto asked = api::parse_quantity(request);
      const auto allowed = limit != nullptr ? api::parse_quantity(*limit) : std::nullopt;
      if (asked && allowed && asked->thousandths == allowed->thousandths && asked->negative == allowed->negative)
        continue;
      return fmt::format(
          "container \"{}\": the request for {} is {}, but its limit is {}; set the limit alone, or both equal",
          excerpt(container.name), excerpt(resource), excerpt(request), limit != nullptr ? excerpt(*limit) : "missing");
    }
  }
  return std::nullopt;
}

bool has_percentage_to_rewrite(const devices::PodRequest& pod_request) {
  return pod_request.profile->mutation.rewrite_percentage &&
         std::ranges::any_of(pod_request.containers, &ContainerRequest::is_percentage);
}

/// Turns each percentage into memory that fits every eligible card: its share of the smallest.
void rewrite_percentages(const Pod& pod, const ClusterState& state, Evaluation& evaluation) {
  auto& [pod_request, price] = evaluation.priced_requests.front();
  const auto& profile = *pod_request.profile;
  const auto& percentage = profile.resource(Value::percentage);
  for (auto& wanted : pod_request.containers) {
    if (!wanted.is_percentage) continue;
    const auto written = api::parse_quantity(pod.containers[wanted.container].limits.value(percentage));
    if (price.smallest_mib == 0) {
      // It cannot be rewritten. Leave it alone in the limits, where the validator will find and refuse it.
      if (!written || written->value.zero())
        evaluation.edits.set_resource(wanted.container, percentage, wanted.share.numerator);
      evaluation.edits.set_resource(wanted.container, profile.resource(Value::memory), std::nullopt);
      continue;
    }
    wanted.memory_mib = devices::share_mib(wanted.share, price.smallest_mib, profile);
    evaluation.edits.set_resource(wanted.container, profile.resource(Value::memory),
                                  divide_up(wanted.memory_mib, profile.unit_mib()));
    evaluation.edits.set_resource(wanted.container, percentage, std::nullopt);
  }
  if (price.smallest_mib != price.largest_mib) {
    evaluation.warnings.push_back(fmt::format("the eligible cards have from {} to {} MiB; {} was taken of the smallest",
                                              price.smallest_mib, price.largest_mib, percentage));
  }
  price = devices::price(pod_request, state.nodes.inventory());
}

std::optional<std::string> policy_violation(const Pod& pod, const devices::PodRequest& pod_request,
                                            const config::Config& config) {
  const auto& profile = *pod_request.profile;
  if (!pod_request.managed) return std::nullopt;
  if (config.deny_node_name && !profile.allowed.node_name && !pod.nodes.node_name.empty()) {
    return fmt::format("nodeName is set, so {} would never give this pod a card; use node affinity or a nodeSelector",
                       profile.scheduler_name());
  }
  const auto privileged = std::ranges::find_if(pod.containers, &api::Container::privileged);
  if (config.deny_privileged && !profile.allowed.privileged && privileged != pod.containers.end()) {
    return fmt::format("container \"{}\" is privileged, so it would see every GPU on the node, with no limit",
                       excerpt(privileged->name));
  }
  for (const auto& wanted : pod_request.containers) {
    if (!config.deny_disable_control ||
        !pod.containers[wanted.container].env.contains(profile.mutation.env.disable_control))
      continue;
    return fmt::format("container \"{}\" sets {}, which turns off its GPU limits; remove the variable",
                       excerpt(wanted.container_name), profile.mutation.env.disable_control);
  }
  return std::nullopt;
}

/// What the card's size is needed for; empty if the pod can go without.
std::string need_for_size(const Pod& pod, const devices::PodRequest& pod_request, const NamespaceState& name_space) {
  for (const auto& quota : name_space.quotas) {
    for (const auto& limit : quota.limits) {
      if (limit.dimension != quota::Dimension::memory || !quota.covers(quota::scope_facts(pod))) continue;
      if (limit.family.empty() || limit.family == pod_request.profile->quota_of) {
        return fmt::format("{} of quota {} must count", limit.key, excerpt(quota.name));
      }
    }
  }
  return has_percentage_to_rewrite(pod_request) ? fmt::format("{} must be told", pod_request.profile->scheduler_name())
                                                : "";
}

void judge_fit(const Pod& pod, const PricedRequest& priced, const ClusterState& state, Decision& decision) {
  // The nodes that a stock pod can use are not all known.
  if (priced.price.fit == Fit::never && priced.request.managed) {
    auto message = never_fits_message(priced);
    if (state.config->never_fits == Mode::enforce) {
      decision.refuse(Reason::never_fits, std::move(message));
    } else {
      decision.warn(first_line(message));
    }
  }
  const auto need = priced.price.sized ? "" : need_for_size(pod, priced.request, state.in_namespace(pod.name_space));
  if (!need.empty()) {
    decision.refuse(Reason::unknown_card_size, unknown_size_message(priced.request, state.nodes.inventory(), need));
  } else if (priced.price.fit == Fit::no_cards && priced.request.managed) {
    decision.warn(no_cards_message(priced.request, state.nodes.inventory()));
  } else if (!priced.price.sized && priced.request.managed) {
    decision.warn("the nodes do not say how much memory their cards have, so this pod's memory is not known");
  }
}

void judge_queue(const Pod& pod, const PricedRequest& priced, const ClusterState& state, Decision& decision,
                 const std::optional<std::string>& named) {
  const auto scheduler = scheduler_for(pod, priced.request, state);
  for (const auto* profile : state.config->catalog.enabled()) {
    const auto queues = state.queues(profile->scheduler.queues);
    if (queues.empty() || profile->scheduler_name() != scheduler) continue;
    const auto name =
        named ? named : quota::queue_of(pod, profile->scheduler.queues, state.in_namespace(pod.name_space).annotations);
    if (!name) continue;
    if (const auto excess = quota::queue_excess(queues, *name, priced.request, priced.price)) {
      decision.refuse(Reason::queue_exceeded, queue_message(*excess, priced));
    }
  }
}

}  // namespace

Evaluation evaluate(const Pod& pod, const ClusterState& state, devices::Stage stage, Hints hints) {
  auto context = state.context_of(pod);
  // Its scheduler is settled by now, and labels that can still be edited must not change its price.
  if (stage == devices::Stage::final) context.routable = false;
  auto parsed = devices::read_requests(pod, context, stage);
  if (!parsed.error) parsed.error = stray_share_count(pod, parsed, *context.catalog);
  if (!parsed.error) parsed.error = unequal_request(pod, *context.catalog);
  if (hints == Hints::give) {
    for (auto& hint : near_misses(pod, parsed, context)) parsed.warnings.push_back(std::move(hint));
  }
  Evaluation evaluation{price_each(std::move(parsed.requests), state.nodes.inventory()), std::move(parsed.error),
                        std::move(parsed.edits), std::move(parsed.warnings)};
  if (stage == devices::Stage::draft && !evaluation.error && !evaluation.priced_requests.empty() &&
      has_percentage_to_rewrite(evaluation.priced_requests.front().request)) {
    rewrite_percentages(pod, state, evaluation);
  }
  return evaluation;
}

std::string_view scheduler_for(const Pod& pod, const devices::PodRequest& pod_request, const ClusterState& state) {
  const auto own = pod_request.profile->scheduler_name();
  return pod_request.managed && !own.empty() && state.context_of(pod).routable ? own : pod.scheduler;
}

void judge_alone(const Pod& pod, const Evaluation& evaluation, const ClusterState& state, Decision& decision,
                 const std::optional<std::string>& queue) {
  decision.warn(evaluation.warnings);
  if (evaluation.error) decision.refuse(Reason::invalid_request, *evaluation.error);
  if (evaluation.error || evaluation.priced_requests.empty()) return;
  const auto& priced = evaluation.priced_requests.front();
  if (auto violation = policy_violation(pod, priced.request, *state.config)) {
    decision.refuse(Reason::policy_violation, std::move(*violation));
  }
  judge_fit(pod, priced, state, decision);
  judge_queue(pod, priced, state, decision, queue);
}

}  // namespace gpugate::admission
