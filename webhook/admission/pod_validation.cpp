#include <fmt/format.h>

#include "quota/native.hpp"
#include "webhook/admission/assessment.hpp"
#include "webhook/admission/messages.hpp"
#include "webhook/admission/pods.hpp"

namespace gpugate::admission {
namespace {

using devices::Pod;

/// A pod that is already refused is still weighed if a quota refusal would come first, but it reserves nothing.
void lodge(quota::Claim claim, const Request& request, Decision& decision) {
  if (!decision.allowed() && decision.refusal && decision.refusal->reason < Reason::quota_exceeded) return;
  claim.dry_run = request.dry_run || !decision.allowed();
  claim.forced = decision.mode == Mode::warn;
  decision.claim = std::move(claim);
}

void add_forecast(const Pod& pod, const Quote& quote, const Request& request, const World& world, Decision& decision) {
  if (quote.price.fit != devices::Price::Fit::fits) return;
  auto forecast = devices::forecast(pod, quote.demand, world.inventory, world.occupancy);
  if (!forecast) return;
  decision.seating = std::move(forecast->seating);
  if (!decision.seating) {
    decision.outlook = shortage_message(forecast->shortage);
  } else if (request.dry_run) {
    decision.outlook = fmt::format("forecast: {} ({})", seating_text(*decision.seating), charge_text(quote.price));
  }
}

void refuse_frozen_changes(const Pod& pod, const Pod& old, const Assessment& assessment, Decision& decision) {
  for (const auto& quote : assessment.quotes) {
    for (const auto& key : quote.demand.profile->frozen_annotations) {
      if (pod.annotations.contains(key) == old.annotations.contains(key) &&
          pod.annotations.value(key) == old.annotations.value(key)) {
        continue;
      }
      decision.refuse(Reason::policy_violation,
                      fmt::format("annotation {} sets this pod's size or picks its cards, so it cannot change; "
                                  "create a new pod instead",
                                  key));
    }
  }
}

}  // namespace

void validate_new_pod(const Pod& pod, const Request& request, const World& world, Decision& decision) {
  auto assessment = assess(pod, world, devices::Stage::final, Hints::give);
  judge_alone(pod, assessment, world, decision);
  if (assessment.quotes.empty() || (assessment.fault && !decision.allowed())) return;

  const auto& quotas = world.tenant(pod.name_space).quotas;
  if (quota::Claim claim{assessment.holder(pod), {}}; quota::is_limited(claim, quotas)) {
    if (const auto excess = quota::native_excess(pod, quotas)) {
      decision.refuse(Reason::quota_exceeded, native_quota_message(*excess));
    }
    lodge(std::move(claim), request, decision);
  }
  if (request.wants_forecast && decision.allowed() && !assessment.fault) {
    add_forecast(pod, assessment.quotes.front(), request, world, decision);
  }
  decision.quote = std::move(assessment.quotes.front());
}

void validate_pod_update(const Pod& pod, const Pod& old, const Request& request, const World& world,
                         Decision& decision) {
  auto assessment = assess(pod, world, devices::Stage::final, Hints::skip);
  refuse_frozen_changes(pod, old, assessment, decision);
  refuse_frozen_changes(pod, old, assess(old, world, devices::Stage::final, Hints::skip), decision);
  if (assessment.quotes.empty() || pod.finished || pod.has_deadline == old.has_deadline) return;

  const auto& tenant = world.tenant(pod.name_space);
  quota::Claim claim{assessment.holder(pod), quota::scope_facts(old)};
  // A retried update must not ride on the reservation of an earlier one, which may be about to expire.
  claim.holder.owner = request.uid;
  // It moves with the charge that it has, which may be from a node that is gone.
  if (const auto* live = tenant.book.find(pod.name); live != nullptr && live->holder.uid == pod.uid) {
    claim.holder.bill = live->holder.bill;
  }
  if (quota::is_limited(claim, tenant.quotas)) lodge(std::move(claim), request, decision);
  decision.quote = std::move(assessment.quotes.front());
}

}  // namespace gpugate::admission
