#include "webhook/admission/steering.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "webhook/admission/messages.hpp"
#include "webhook/admission/routing.hpp"

namespace gpugate::admission {
namespace {

/// A bare count is left to the vendor's own plugin if the steering shuts out all of the sharing scheduler's nodes.
std::vector<PricedRequest> readings_of(const api::Pod& pod, const Evaluation& evaluation, const ClusterState& state) {
  auto readings = evaluation.priced_requests;
  if (!evaluation.routed_on_evidence) return readings;
  auto context = state.context_of(pod);
  context.routing = devices::Routing::proven;
  for (auto& unrouted : price_each(read_requests(pod, context, devices::Stage::draft).requests, *context.inventory))
    readings.push_back(std::move(unrouted));
  return readings;
}

bool has_nodes(const api::Pod& pod, const Evaluation& evaluation, const ClusterState& state) {
  return std::ranges::all_of(evaluation.priced_requests,
                             [&](const PricedRequest& priced) { return has_a_node(pod, priced.request, state); });
}

bool fits_its_cards(const Evaluation& evaluation) {
  return !evaluation.error && std::ranges::all_of(evaluation.priced_requests, [](const PricedRequest& priced) {
    return priced.price.fit == devices::Price::Fit::fits;
  });
}

std::string summary_of(const Evaluation& steered, const quota::LimitCheck& full) {
  return fmt::format("steered to {}, since {} {} has {} of {} left", models_text(models_of(steered)), full.noun,
                     excerpt(full.quota), amount_text(full.limit.dimension, full.left()), excerpt(full.limit.key));
}

}  // namespace

bool may_need_steering(const api::Pod& pod, const Evaluation& evaluation, const ClusterState& state) {
  const auto has_choice = [](const PricedRequest& priced) { return priced.price.models.size() > 1; };
  if (!evaluation.routed_on_evidence && std::ranges::none_of(evaluation.priced_requests, has_choice)) return false;
  const auto counts_the_pod = [&](const quota::Quota& /*quota*/, const quota::Limit& limit) {
    return !limit.models.empty() && std::ranges::any_of(evaluation.priced_requests, [&](const PricedRequest& priced) {
      return std::ranges::any_of(priced.price.models, [&](const auto& each) { return limit.names(each.model); });
    });
  };
  return any_limit(state.accounts_of(pod.name_space), counts_the_pod) && !state.config->lifted_for(pod).quota;
}

Models models_with_room(const api::Pod& pod, const PricedRequest& priced, const Room& room) {
  Models models;
  auto on_one = priced;
  for (const auto& each : priced.price.models) {
    on_one.price.models = {each};
    if (full_model(room.checks(pod.name_space, quota::consumer_of(pod, {&on_one, 1}))) == nullptr)
      models.insert(each.model);
  }
  return models;
}

std::optional<Steering> find_steering(const api::Pod& pod, const Room& room) {
  const auto& state = room.state();
  const auto unsteered = evaluate(pod, state, devices::Stage::draft, Hints::skip);
  const auto checks = room.checks(pod.name_space, unsteered.consumer(pod));
  const auto* full = full_model(checks);
  if (full == nullptr || unsteered.error) return std::nullopt;
  for (const auto& priced : readings_of(pod, unsteered, state)) {
    const auto allowed = models_with_room(pod, priced, room);
    if (allowed.empty() || allowed.size() == priced.price.models.size()) continue;
    for (auto& confinement : confinements(pod, priced.request, allowed, state.nodes.inventory())) {
      auto confined = confinement.applied_to(pod);
      auto evaluation = evaluate(confined, state, devices::Stage::draft, Hints::skip);
      if (!fits_its_cards(evaluation) ||
          full_model(room.checks(pod.name_space, evaluation.consumer(confined))) != nullptr)
        continue;
      // A refusal is better than a pod that waits for ever behind a taint. One that tolerates no node at all is
      // probably yet to get its tolerations, as a template does from the API server.
      if (!has_nodes(confined, evaluation, state) && has_nodes(pod, unsteered, state)) continue;
      auto summary = summary_of(evaluation, *full);
      return Steering{std::move(confinement), std::move(confined), std::move(evaluation), std::move(summary)};
    }
  }
  return std::nullopt;
}

Models models_of(const Evaluation& evaluation) {
  Models models;
  for (const auto& priced : evaluation.priced_requests) {
    for (const auto& each : priced.price.models) models.insert(each.model);
  }
  return models;
}

std::string models_text(const Models& models) {
  std::vector<std::string> names;
  for (const auto& model : models) names.push_back(model.empty() ? "cards of no known model" : excerpt(model));
  return listed(std::move(names));
}

}  // namespace gpugate::admission
