#include "webhook/admission/pipeline.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "quota/native.hpp"
#include "webhook/admission/messages.hpp"
#include "webhook/admission/pods.hpp"
#include "webhook/admission/quota_lint.hpp"
#include "webhook/admission/quota_refusal.hpp"
#include "webhook/admission/steering.hpp"
#include "webhook/admission/workload_validation.hpp"
#include "workloads/workload.hpp"

namespace gpugate::admission {
namespace {

using Operation = Request::Operation;

bool is_pod(const Request& request) { return request.group.empty() && request.kind == "Pod"; }

std::string not_judged(const Request& request) {
  return fmt::format("gpugate does not judge the kind \"{}\"; check its webhook rules", excerpt(request.kind));
}

api::Pod pod_in(const Field& object, const Request& request, const ClusterState& state) {
  auto pod = api::read_pod(object, state.config->catalog.env_names());
  pod.name_space = request.name_space;
  // The API server has given both by the time that it validates. A review made by hand may lack them.
  if (pod.uid.empty()) pod.uid = request.uid;
  if (pod.name.empty()) pod.name = pod.uid;
  return pod;
}

/// The steering with which the pod would have been admitted, had the mutator known what the ledgers know now.
std::optional<Steering> missed_steering(const Decision& decision, std::span<const quota::LimitCheck> checks,
                                        const Room& room) {
  auto steering = decision.pod && full_model(checks) != nullptr ? find_steering(*decision.pod, room) : std::nullopt;
  if (!steering) return std::nullopt;
  const auto& pod = steering->pod;
  const auto rest = room.checks(pod.name_space, steering->evaluation.consumer(pod));
  return std::ranges::none_of(rest, &quota::LimitCheck::exceeded) ? steering : std::nullopt;
}

void refuse_for_room(std::span<const quota::LimitCheck> checks, const ClusterState& state, Decision& decision) {
  if (decision.lifted.quota) return;
  const Room room(state, checks);
  const auto steering = decision.refusal ? std::nullopt : missed_steering(decision, checks, room);
  if (steering && decision.mode != Mode::enforce) {
    decision.warn("if enforced: " + steering->summary);
  } else if (steering) {
    decision.refusal = {Reason::quota_exceeded,
                        fmt::format("{}\nThat room went while this pod was being admitted. Sent again, it will be {}.",
                                    quota_message(checks, decision.priced, nullptr, room), steering->summary),
                        true};
  } else {
    // A GPU limit says more than the native one that the pod may exceed too.
    if (decision.refusal && decision.refusal->reason == Reason::quota_exceeded) decision.refusal.reset();
    decision.refuse(Reason::quota_exceeded,
                    quota_message(checks, decision.priced, decision.pod ? &*decision.pod : nullptr, room));
  }
}

}  // namespace

bool is_judged(std::string_view group, std::string_view kind) {
  return (group.empty() && (kind == "Pod" || kind == "ResourceQuota")) || api::budget_kind().is(group, kind) ||
         workloads::is_workload(group, kind);
}

Decision mutate(const Request& request, const ClusterState& state) {
  Decision decision;
  if (!is_judged(request.group, request.kind)) decision.warn(not_judged(request));
  if (is_pod(request) && request.operation == Operation::create && !state.config->is_exempt(request.name_space) &&
      state.mode(request.name_space) != Mode::observe) {
    mutate_pod(pod_in(request.object, request, state), state, decision);
  }
  return decision;
}

void steer(Decision& decision, const quota::Verdict& verdict, const ClusterState& state) {
  const bool has_room = !verdict.checks.empty() && verdict.kind == quota::Verdict::Kind::admitted;
  if (decision.pod && !has_room) steer_pod(*decision.pod, Room(state, verdict.checks), decision);
  decision.reservation.reset();
}

Decision validate(const Request& request, const ClusterState& state) {
  Decision decision;
  decision.mode = state.mode(request.name_space);
  if (request.operation == Operation::other || state.config->is_exempt(request.name_space)) return decision;
  if (!is_judged(request.group, request.kind)) {
    decision.warn(not_judged(request));
  } else if (is_pod(request) && request.operation == Operation::create) {
    validate_new_pod(pod_in(request.object, request, state), request, state, decision);
  } else if (is_pod(request)) {
    validate_pod_update(pod_in(request.object, request, state), pod_in(request.old_object, request, state), request,
                        state, decision);
  } else if (request.kind == "ResourceQuota" || request.kind == api::budget_kind().name) {
    validate_quota(request, state, decision);
  } else {
    validate_workload(request, state, decision);
  }
  if (decision.mode == Mode::observe) settle_from_memory(decision, request.name_space, state);
  return decision;
}

void foresee_native_refusal(Decision& decision, std::span<const quota::Quota> quotas) {
  if (!decision.pod || !decision.reservation) return;
  if (const auto excess = quota::native_excess(*decision.pod, quotas))
    decision.refuse(Reason::quota_exceeded, native_quota_message(*excess));
  decision.reservation->dry_run |= !decision.allowed();
}

void settle(Decision& decision, quota::Verdict verdict, const ClusterState& state) {
  using Kind = quota::Verdict::Kind;
  if (verdict.kind == Kind::exceeded && !decision.priced.empty()) {
    refuse_for_room(verdict.checks, state, decision);
  } else if (verdict.kind == Kind::held_back) {
    decision.refuse(Reason::owner_held_back, held_back_message());
  } else if (verdict.kind != Kind::admitted) {
    decision.refuse(Reason::unavailable, unavailable_message(verdict.error));
  }
  decision.checks = std::move(verdict.checks);
  decision.reservation.reset();
}

void settle_from_memory(Decision& decision, std::string_view name_space, const ClusterState& state) {
  foresee_native_refusal(decision, state.quotas.in(name_space));
  if (!decision.reservation) return;
  settle(decision, weigh(*decision.reservation, name_space, state.accounts_of(name_space)), state);
}

}  // namespace gpugate::admission
