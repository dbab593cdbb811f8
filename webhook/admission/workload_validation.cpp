#include "webhook/admission/workload_validation.hpp"

#include <fmt/format.h>

#include "api/metadata.hpp"
#include "base/text.hpp"
#include "webhook/admission/judgement.hpp"
#include "webhook/admission/messages.hpp"
#include "webhook/admission/quota_refusal.hpp"
#include "webhook/admission/steering.hpp"
#include "workloads/workload.hpp"

namespace gpugate::admission {
namespace {

using workloads::Workload;

Workload workload_in(const Field& object, const Request& request, const ClusterState& state) {
  auto workload = workloads::read_workload(object, request.group, request.kind, state.config->catalog.env_names());
  for (auto& task : workload.tasks) {
    task.pod.name_space = request.name_space;
    apply_defaults(state.limit_ranges.in(request.name_space), task.pod);
  }
  return workload;
}

/// Pods that all cost the same.
struct Batch {
  quota::Consumer consumer;
  std::int64_t pods;
};

/// Nothing under a limit on models, for a pod that could be steered to another.
Amount least_cost(const quota::Consumer& pod, const quota::Quota& quota, const quota::Limit& limit) {
  const auto is_way_round = [&](const quota::FamilyCharge& line) {
    return !limit.models.empty() && line.family.starts_with(quota::model_family) && !limit.counts(line.family);
  };
  return std::ranges::any_of(pod.usage, is_way_round) ? Amount() : pod.against(quota, limit);
}

/// What the batches cost under one limit, cheapest pod first.
class Costs {
 public:
  Costs(const std::vector<Batch>& batches, const quota::Quota& quota, const quota::Limit& limit) {
    for (const auto& batch : batches) costs_.emplace_back(least_cost(batch.consumer, quota, limit), batch.pods);
    std::ranges::sort(costs_);
  }

  [[nodiscard]] Amount of_cheapest(std::int64_t pods) const {
    Amount sum;
    for (const auto& [cost, count] : costs_) {
      sum += cost * std::min(count, pods);
      pods -= std::min(count, pods);
    }
    return sum;
  }

  [[nodiscard]] std::int64_t pods_within(Amount room) const {
    std::int64_t pods = 0;
    for (const auto& [cost, count] : costs_) {
      const auto fitting = cost.zero() ? count : std::min(count, room.value() / cost.value());
      pods += fitting;
      room = room - cost * fitting;
    }
    return pods;
  }

  [[nodiscard]] Amount dearest() const { return costs_.empty() ? Amount() : costs_.back().first; }

 private:
  std::vector<std::pair<Amount, std::int64_t>> costs_;
};

/// Everything about a workload's pods that gpugate prices: if this is unchanged, so is their price.
std::vector<std::string> request_signature(const Workload& workload, const devices::Catalog& catalog) {
  std::vector<std::string> parts;
  for (const auto& task : workload.tasks) {
    for (const auto& container : task.pod.containers) {
      for (const auto& [resource, amount] : container.limits) {
        if (!catalog.reads(resource)) continue;
        parts.push_back(fmt::format("{} {} {}", static_cast<int>(container.role), resource, amount));
      }
    }
    for (const auto* profile : catalog.enabled()) {
      for (const auto& [key, value] : profile->frozen_among(task.pod.annotations))
        parts.push_back(fmt::format("{} {}", key, value));
    }
    for (const auto& key : catalog.model_labels())
      std::ranges::move(task.pod.nodes.wanted(key), std::back_inserter(parts));
  }
  return parts;
}

std::int64_t pods_of(const Workload& workload, const Workload::Task& task, const Evaluation& evaluation,
                     const ClusterState& state) {
  if (!workload.on_every_node || evaluation.priced_requests.empty()) return task.replicas;
  const auto& pod_request = evaluation.priced_requests.front().request;
  const auto nodes = std::ranges::count_if(state.nodes.inventory().nodes(), [&](const auto& entry) {
    const devices::GpuNode& node = entry.second;
    return node.presence == devices::GpuNode::Presence::present && node.cards_for(*pod_request.profile) != nullptr &&
           pod_request.nodes.accepts(node.name, node.labels);
  });
  return std::max<std::int64_t>(nodes, 1);
}

/// A size that is not known refuses no workload. Its devices and cores still count.
quota::Consumer consumer_without_guesses(const api::Pod& pod, const Evaluation& evaluation) {
  auto consumer = evaluation.consumer(pod);
  for (auto& line : consumer.usage) {
    if (!evaluation.sized()) line.charge.memory_mib = Amount();
  }
  return consumer;
}

/// Judges one pod of the task as if no other existed. The evaluation becomes that of the pod as it would be steered.
Decision judge_task(const Workload& workload, const Workload::Task& task, Evaluation& evaluation,
                    const ClusterState& state) {
  const auto room = Room::empty(state);
  Decision alone;
  auto steering = may_need_steering(task.pod, evaluation, state) ? find_steering(task.pod, room) : std::nullopt;
  if (steering) {
    const bool is_enforced = state.mode(task.pod.name_space) == Mode::enforce;
    alone.warn(fmt::format("{}its pods will be {}", is_enforced ? "" : "if enforced: ", steering->summary));
    steering->evaluation.hints = std::move(evaluation.hints);
    evaluation = std::move(steering->evaluation);
  }
  const auto& pod = steering ? steering->pod : task.pod;
  judge_alone(pod, evaluation, state, alone, workload.queue);
  if (evaluation.error || evaluation.priced_requests.empty()) return alone;
  const auto checks = room.checks(pod.name_space, consumer_without_guesses(pod, evaluation));
  if (std::ranges::any_of(checks, &quota::LimitCheck::exceeded))
    alone.refuse(Reason::quota_exceeded, quota_message(checks, evaluation.priced_requests, &pod, room));
  return alone;
}

void judge_limit(const Workload& workload, const std::vector<Batch>& batches, const quota::Quota& quota,
                 const quota::Limit& limit, Amount left, Decision& decision) {
  const Costs costs(batches, quota, limit);
  if (costs.dearest().zero()) return;
  const auto text = [&](Amount amount) { return amount_text(limit.dimension, amount); };
  const auto where = fmt::format("{}, {}", excerpt(quota.name), excerpt(limit.key));
  const auto gang_cost = costs.of_cheapest(workload.gang);
  const auto pods = costs.pods_within(Amount::largest());
  if (gang_cost > limit.hard) {
    decision.refuse(
        Reason::quota_exceeded,
        fmt::format("exceeded {}: {}: the {} pods that must start together (minAvailable) need {}, limit {}",
                    quota.noun, where, workload.gang, text(gang_cost), text(limit.hard)));
  } else if (gang_cost > left) {
    decision.warn(
        fmt::format("the {} pods that must start together (minAvailable) need {}, but {} {} has {} left; "
                    "Volcano ends a Job whose pods keep being refused",
                    workload.gang, text(gang_cost), quota.noun, where, text(left)));
  } else if (const auto fitting = costs.pods_within(left); fitting < pods) {
    decision.warn(fmt::format("only {} of {} pods fit in {} {}: they need {}, and it has {} left", fitting, pods,
                              quota.noun, where, text(costs.of_cheapest(pods)), text(left)));
  } else if (workload.surges && pods > 0 && costs.of_cheapest(pods) + costs.dearest() > left) {
    decision.warn(
        fmt::format("a rolling update has no room to surge in {} {}; set maxSurge to 0 and maxUnavailable "
                    "to 1 or more, or use the Recreate strategy",
                    quota.noun, where));
  }
}

/// `least_cost` takes each limit by itself. This is for pods that have a limit on every model.
void judge_models_together(const Batch& batch, std::string_view name_space, std::int64_t running,
                           const ClusterState& state, Decision& decision) {
  std::int64_t models = 0;
  Amount fitting(running);
  auto on_one = batch.consumer;
  for (const auto& line : batch.consumer.usage) {
    if (!line.family.starts_with(quota::model_family)) continue;
    on_one.usage = {line};
    auto most = Amount::largest();
    for (const auto& check : Room(state, {}).checks(name_space, on_one))
      most = std::min(most, Amount(check.left().value() / check.requested.value()));
    fitting += most;
    ++models;
  }
  if (models > 1 && fitting.value() < batch.pods)
    decision.warn(fmt::format("at most {} of {} pods fit, under the limits on all the models that they could get",
                              fitting.value(), batch.pods));
}

/// The pods that it has now are part of what is used, but they will make way for its new ones.
std::vector<Batch> running_batches(const Workload& old, const ClusterState& state) {
  if (old.tasks.size() != 1) return {};
  const auto& pod = old.tasks.front().pod;
  return {{consumer_without_guesses(pod, evaluate(pod, state, devices::Stage::draft, Hints::skip)), old.running}};
}

void judge_replicas(const Workload& workload, const std::optional<Workload>& old, const std::vector<Batch>& batches,
                    std::string_view name_space, const ClusterState& state, Decision& decision) {
  const auto own = old ? running_batches(*old, state) : std::vector<Batch>{};
  const auto running = old ? old->running : 0;
  for (const auto& account : state.accounts_of(name_space)) {
    for (const auto& quota : account.quotas) {
      for (const auto& limit : quota.limits) {
        if (decision.refusal) return;
        const auto others = account.pods.used(quota, limit) - Costs(own, quota, limit).of_cheapest(running);
        judge_limit(workload, batches, quota, limit, limit.hard - others, decision);
      }
    }
  }
  if (decision.refusal) return;
  for (const auto& batch : batches) judge_models_together(batch, name_space, running, state, decision);
}

void waive(Decision& decision) {
  if (!decision.refusal) return;
  decision.warn("its pods would be refused: " + first_line(decision.refusal->message));
  decision.refusal.reset();
}

/// Returns the tasks that could be priced.
std::vector<Batch> judge_tasks(const Workload& workload, const ClusterState& state, Decision& decision) {
  std::vector<Batch> batches;
  for (const auto& task : workload.tasks) {
    auto evaluation = evaluate(task.pod, state, devices::Stage::draft, Hints::give);
    auto alone = judge_task(workload, task, evaluation, state);
    const auto pods = pods_of(workload, task, evaluation, state);
    if (alone.refusal && !task.name.empty())
      alone.refusal->message.insert(0, fmt::format("task \"{}\": ", excerpt(task.name)));
    // Cards may well be known by the time that the pods are made.
    if (pods == 0 || (alone.refusal && alone.refusal->reason == Reason::unknown_card_size)) {
      waive(alone);
    }
    decision.warn(alone.warnings);
    if (alone.refusal) decision.refuse(alone.refusal->reason, alone.refusal->message);
    if (evaluation.error) continue;
    if (!alone.lifted.quota) batches.push_back({consumer_without_guesses(task.pod, evaluation), pods});
    if (decision.priced.empty() && evaluation.sized()) decision.priced = std::move(evaluation.priced_requests);
  }
  return batches;
}

}  // namespace

void validate_workload(const Request& request, const ClusterState& state, Decision& decision) {
  if (!api::read_owner(request.object).empty()) return;
  const auto& catalog = state.config->catalog;
  const auto workload = workload_in(request.object, request, state);
  std::optional<Workload> old;
  if (request.operation == Request::Operation::update) old = workload_in(request.old_object, request, state);

  const auto batches = judge_tasks(workload, state, decision);
  judge_replicas(workload, old, batches, request.name_space, state, decision);
  if (workload.suspended || (old && request_signature(*old, catalog) == request_signature(workload, catalog))) {
    waive(decision);
  }
}

}  // namespace gpugate::admission
