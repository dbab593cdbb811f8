#include <fmt/format.h>

#include "base/text.hpp"
#include "quota/native.hpp"
#include "webhook/admission/judgement.hpp"
#include "webhook/admission/messages.hpp"
#include "webhook/admission/pods.hpp"

namespace gpugate::admission {
namespace {

using api::Pod;

/// A pod that is already refused is still weighed if a quota refusal would come first, but it reserves nothing.
void ask_for_room(quota::ReservationRequest reservation, const Request& request, Decision& decision) {
  if (!decision.allowed() && decision.refusal && decision.refusal->reason < Reason::quota_exceeded) return;
  reservation.dry_run = request.dry_run || !decision.allowed();
  reservation.forced = decision.mode == Mode::warn || decision.lifted.quota;
  decision.reservation = std::move(reservation);
}

void add_forecast(const Pod& pod, const PricedRequest& priced, const Request& request, const ClusterState& state,
                  Decision& decision) {
  if (priced.price.fit != devices::Price::Fit::fits) return;
  auto forecast = devices::forecast(pod, priced.request, state.nodes.inventory(), state.pods.occupancy());
  if (!forecast) return;
  decision.allocation = std::move(forecast->allocation);
  if (!decision.allocation) {
    decision.outlook = shortage_message(forecast->shortage);
  } else if (request.dry_run) {
    decision.outlook =
        fmt::format("forecast: {} ({})", allocation_text(*decision.allocation), charge_text({&priced, 1}));
  }
}

void refuse_frozen_changes(const Pod& pod, const Pod& old, const Evaluation& evaluation, Decision& decision) {
  for (const auto& priced : evaluation.priced_requests) {
    const auto now = priced.request.profile->frozen_among(pod.annotations);
    const auto before = priced.request.profile->frozen_among(old.annotations);
    std::vector<std::pair<std::string_view, std::string_view>> changed;
    std::ranges::set_symmetric_difference(now, before, std::back_inserter(changed));
    if (changed.empty()) continue;
    decision.refuse(Reason::policy_violation,
                    fmt::format("annotation {} sets this pod's size or picks its cards, so it cannot change; "
                                "create a new pod instead",
                                excerpt(changed.front().first)));
  }
}

}  // namespace

void validate_new_pod(Pod pod, const Request& request, const ClusterState& state, Decision& decision) {
  // An observed pod has had no patch, and is judged as it would be with one.
  auto evaluation =
      evaluate(pod, state, decision.mode == Mode::observe ? devices::Stage::draft : devices::Stage::final, Hints::give);
  judge_alone(pod, evaluation, state, decision);
  if (evaluation.priced_requests.empty() || (evaluation.error && !decision.allowed())) return;

  const auto accounts = state.accounts_of(pod.name_space);
  // Most namespaces limit no model, and need not pay for a line for each.
  if (!limits_a_model(accounts)) {
    for (auto& priced : evaluation.priced_requests) priced.price.models.clear();
  }
  if (quota::ReservationRequest reservation{evaluation.consumer(pod), {}}; quota::is_limited(reservation, accounts)) {
    decision.may_fail_native_quota = quota::native_excess(pod, state.quotas.in(pod.name_space)).has_value();
    ask_for_room(std::move(reservation), request, decision);
  }
  if (request.wants_forecast && decision.allowed() && !evaluation.error && evaluation.priced_requests.size() == 1) {
    add_forecast(pod, evaluation.priced_requests.front(), request, state, decision);
  }
  decision.priced = std::move(evaluation.priced_requests);
  if (decision.reservation) decision.pod = std::move(pod);
}

void validate_pod_update(const Pod& pod, const Pod& old, const Request& request, const ClusterState& state,
                         Decision& decision) {
  auto evaluation = evaluate(pod, state, devices::Stage::final, Hints::skip);
  refuse_frozen_changes(pod, old, evaluation, decision);
  refuse_frozen_changes(pod, old, evaluate(old, state, devices::Stage::final, Hints::skip), decision);
  if (evaluation.priced_requests.empty() || pod.finished || pod.has_deadline == old.has_deadline) return;

  decision.lifted = state.config->lifted_for(pod);
  quota::ReservationRequest reservation{evaluation.consumer(pod), quota::scope_facts(old)};
  // A retried update must not ride on the reservation of an earlier one, which may be about to expire.
  reservation.consumer.owner = request.uid;
  // It moves with the charge that it has, which may be from a node that is gone.
  if (const auto* live = state.pods.in(pod.name_space).find(pod.name);
      live != nullptr && live->consumer.uid == pod.uid) {
    reservation.consumer.usage = live->consumer.usage;
  }
  if (quota::is_limited(reservation, state.accounts_of(pod.name_space)))
    ask_for_room(std::move(reservation), request, decision);
  decision.priced = std::move(evaluation.priced_requests);
}

}  // namespace gpugate::admission
