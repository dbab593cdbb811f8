#include "webhook/admission/messages.hpp"
#include "webhook/admission/patch.hpp"
#include "webhook/admission/pods.hpp"
#include "webhook/admission/steering.hpp"

namespace gpugate::admission {
namespace {

using api::Pod;
using devices::Edits;

/// People copy these with `kubectl get -o yaml`, and the scheduler would believe them.
void remove_allocation_records(const Pod& pod, const devices::Catalog& catalog, Edits& edits) {
  if (pod.annotations.empty()) return;
  const auto remove = [&](const std::string& key) { edits.set_annotation(pod, key, std::nullopt); };
  for (const auto* profile : catalog.enabled()) {
    remove(profile->scheduler.allocation.record);
    remove(profile->scheduler.allocation.node);
    remove(profile->scheduler.allocation.slices);
    std::ranges::for_each(profile->scheduler.allocation.others, remove);
  }
}

void prepare_for_scheduler(const Pod& pod, const PricedRequest& priced, const ClusterState& state, Edits& edits) {
  const auto& profile = *priced.request.profile;
  if (pod.runtime_class.empty() && !profile.mutation.runtime_class.empty())
    edits.set_spec("runtimeClassName", profile.mutation.runtime_class);
  if (!profile.mutation.core_policy.empty() && !profile.mutation.env.core_policy.empty()) {
    for (const auto& wanted : priced.request.containers)
      edits.set_env(pod, wanted.container, profile.mutation.env.core_policy, profile.mutation.core_policy);
  }
  if (!profile.left_alone) remove_allocation_records(pod, state.config->catalog, edits);
}

/// Some images ask the container runtime for every device. overwriteEnv denies that to containers that have no limit.
void hide_devices(const Pod& pod, const ClusterState& state, Evaluation& evaluation) {
  std::vector<std::string_view> done;
  for (const auto* profile : state.config->catalog.hiders()) {
    const auto& variable = profile->mutation.env.visible_devices;
    if (includes(done, variable) || !hides_devices(pod, *profile, state)) continue;
    done.emplace_back(variable);
    for (std::size_t i = 0; i < pod.containers.size(); ++i) {
      if (!evaluation.gives_gpu_to(i)) evaluation.edits.set_env(pod, i, variable, profile->mutation.env.no_devices);
    }
  }
}

Pod with_resources(Pod pod, const Edits& edits) {
  edits.for_each([&](const devices::Edit& edit) {
    if (edit.target != devices::Edit::Target::resource) return;
    for (auto* amounts : {&pod.containers[edit.container].limits, &pod.containers[edit.container].requests}) {
      amounts->erase(edit.key);
      if (edit.value) amounts->add(edit.key, *edit.value);
    }
  });
  return pod;
}

void finish_edits(const Pod& pod, const ClusterState& state, Evaluation& evaluation) {
  auto& edits = evaluation.edits;
  if (const auto scheduler = scheduler_for(pod, evaluation, state); scheduler != pod.scheduler) {
    edits.set_spec("schedulerName", std::string(scheduler));
  }
  for (const auto& priced : evaluation.priced_requests) {
    if (priced.request.service == devices::Service::own) prepare_for_scheduler(pod, priced, state, edits);
  }
  if (state.config->annotate && !evaluation.priced_requests.empty())
    edits.set_annotation(pod, "gpugate.io/charge", charge_text(evaluation.priced_requests));
  hide_devices(pod, state, evaluation);
}

}  // namespace

void mutate_pod(Pod pod, const ClusterState& state, Decision& decision) {
  auto evaluation = evaluate(pod, state, devices::Stage::draft, Hints::skip);
  if (evaluation.error) {
    // No validator will be called to say it.
    if (evaluation.is_fraction) decision.warn(*evaluation.error);
    return;
  }
  decision.warn(evaluation.warnings);
  finish_edits(pod, state, evaluation);
  decision.patch = render_patch(pod, evaluation.edits);
  if (!may_need_steering(pod, evaluation, state) || state.mode(pod.name_space) != Mode::enforce) return;
  auto consumer = evaluation.consumer(pod);
  // No other ledger need be asked.
  std::erase_if(consumer.usage,
                [](const quota::FamilyCharge& line) { return !line.family.starts_with(quota::model_family); });
  decision.reservation = {.consumer = std::move(consumer), .was = {}, .dry_run = true};
  decision.pod = std::move(pod);
}

void steer_pod(const Pod& pod, const Room& room, Decision& decision) {
  auto steering = find_steering(pod, room);
  auto evaluation =
      steering ? std::move(steering->evaluation) : evaluate(pod, room.state(), devices::Stage::draft, Hints::skip);
  // A percentage of the cards that are left may not fit where that of the smallest card does. The validator sees the
  // latter, and must not find a way that was missed here.
  if (!steering) steering = find_steering(with_resources(pod, evaluation.edits), room);
  if (!steering) return;
  decision.warnings.clear();
  decision.warn(steering->summary);
  decision.warn(evaluation.warnings);
  finish_edits(steering->pod, room.state(), evaluation);
  steering->confinement.add_to(evaluation.edits, pod);
  decision.patch = render_patch(pod, evaluation.edits);
  decision.is_steered = true;
}

}  // namespace gpugate::admission
