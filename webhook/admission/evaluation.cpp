#include "webhook/admission/evaluation.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "devices/pricing/portion.hpp"
#include "webhook/admission/near_misses.hpp"
#include "webhook/admission/routing.hpp"

namespace gpugate::admission {
namespace {

using api::Pod;
using devices::ContainerRequest;
using devices::Value;

/// The API server refuses this before it calls a validator. A file or a mutator sees it first.
std::optional<std::string> unequal_request(const Pod& pod, const devices::Catalog& catalog) {
  for (const auto& container : pod.containers) {
    for (const auto& [resource, request] : container.requests) {
      if (!catalog.reads(resource)) continue;
      const auto* limit = container.limits.find(resource);
      if (limit != nullptr && *limit == request) continue;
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

/// Turns each percentage into memory that fits every eligible card: its share of the smallest.
void rewrite_percentages(const Pod& pod, const ClusterState& state, PricedRequest& priced, Evaluation& evaluation) {
  auto& [pod_request, price] = priced;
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

devices::ParsedRequests read(const Pod& pod, const devices::RequestContext& context, devices::Stage stage) {
  auto parsed = devices::read_requests(pod, context, stage);
  if (!parsed.error) parsed.error = stray_share_count(pod, parsed, *context.catalog);
  if (!parsed.error) parsed.error = unequal_request(pod, *context.catalog);
  return parsed;
}

devices::ParsedRequests read_draft(const Pod& pod, const ClusterState& state) {
  auto context = state.context_of(pod);
  auto routed = read(pod, context, devices::Stage::draft);
  if (!routed.routed_on_evidence) return routed;
  const auto obstacle = obstacle_to_routing(pod, routed, state);
  if (!obstacle) return routed;
  context.routing = devices::Routing::proven;
  auto unrouted = read(pod, context, devices::Stage::draft);
  if (!is_better_left_alone(pod, unrouted, *obstacle, state)) return routed;
  unrouted.warnings.push_back(fmt::format("not sent to {}, since {}; it is charged as whole cards",
                                          routed.requests.front().profile->scheduler_name(), obstacle->text));
  return unrouted;
}

/// Its scheduler is settled by now, and labels that can still be edited must not change its price.
devices::ParsedRequests read_final(const Pod& pod, const ClusterState& state) {
  auto context = state.context_of(pod);
  if (context.routing == devices::Routing::none) return read(pod, context, devices::Stage::final);
  context.routing = devices::Routing::proven;
  auto parsed = read(pod, context, devices::Stage::final);
  // An invalid pod gets no patch, and so is not routed. That must not make it valid.
  if (auto error = read_draft(pod, state).error) parsed.error = std::move(error);
  return parsed;
}

}  // namespace

bool Evaluation::gives_gpu_to(std::size_t container) const {
  return std::ranges::any_of(priced_requests, [&](const PricedRequest& priced) {
    return std::ranges::binary_search(priced.request.containers, container, {}, &ContainerRequest::container);
  });
}

Evaluation evaluate(const Pod& pod, const ClusterState& state, devices::Stage stage, Hints hints) {
  auto parsed = stage == devices::Stage::draft ? read_draft(pod, state) : read_final(pod, state);
  auto found = hints == Hints::give ? near_misses(pod, parsed, state.context_of(pod)) : std::vector<std::string>();
  Evaluation evaluation{stage,
                        price_each(std::move(parsed.requests), state.nodes.inventory()),
                        std::move(parsed.error),
                        parsed.is_fraction,
                        parsed.routed_on_evidence,
                        std::move(parsed.edits),
                        std::move(parsed.warnings),
                        std::move(found)};
  for (auto& priced : evaluation.priced_requests) {
    if (stage == devices::Stage::draft && !evaluation.error && priced.request.has_percentage_to_rewrite()) {
      rewrite_percentages(pod, state, priced, evaluation);
    }
  }
  return evaluation;
}

std::string_view scheduler_for(const Pod& pod, const Evaluation& evaluation, const ClusterState& state) {
  if (state.context_of(pod).routing == devices::Routing::none) return pod.scheduler;
  for (const auto& priced : evaluation.priced_requests) {
    const auto own = priced.request.profile->scheduler_name();
    if (priced.request.service == devices::Service::own && !own.empty()) return own;
  }
  return pod.scheduler;
}

bool hides_devices(const Pod& pod, const devices::Profile& profile, const ClusterState& state) {
  if (!includes(state.config->catalog.hiders(), &profile)) return false;
  const bool is_its_own = pod.scheduler == profile.scheduler_name() && !state.opts_out_of_routing(pod);
  return is_its_own || state.context_of(pod).routing != devices::Routing::none;
}

}  // namespace gpugate::admission
