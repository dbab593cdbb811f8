#include "webhook/admission/evaluation.hpp"
#include "webhook/admission/messages.hpp"
#include "webhook/admission/patch.hpp"
#include "webhook/admission/pods.hpp"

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
    std::ranges::for_each(profile->scheduler.allocation.others, remove);
  }
}

void prepare_for_scheduler(const Pod& pod, const PricedRequest& priced, const ClusterState& state, Edits& edits) {
  const auto& profile = *priced.request.profile;
  if (const auto scheduler = scheduler_for(pod, priced.request, state); scheduler != pod.scheduler) {
    edits.set_spec("schedulerName", std::string(scheduler));
  }
  if (pod.runtime_class.empty() && !profile.mutation.runtime_class.empty())
    edits.set_spec("runtimeClassName", profile.mutation.runtime_class);
  if (!profile.mutation.core_policy.empty() && !profile.mutation.env.core_policy.empty()) {
    for (const auto& wanted : priced.request.containers)
      edits.set_env(pod, wanted.container, profile.mutation.env.core_policy, profile.mutation.core_policy);
  }
  remove_allocation_records(pod, state.config->catalog, edits);
  edits.set_annotation(pod, "gpugate.io/charge", charge_text(priced.price));
}

/// Some images ask the container runtime for every device. overwriteEnv denies that to containers that have no limit.
void hide_devices(const Pod& pod, const ClusterState& state, Evaluation& evaluation) {
  const auto has_gpu = [&](std::size_t container) {
    if (evaluation.priced_requests.empty()) return false;
    const auto& containers = evaluation.priced_requests.front().request.containers;
    return std::ranges::binary_search(containers, container, {}, &devices::ContainerRequest::container);
  };
  std::vector<std::string_view> done;
  for (const auto* profile : state.config->catalog.hiders()) {
    const auto& variable = profile->mutation.env.visible_devices;
    if (includes(done, variable)) continue;
    const bool ours = pod.scheduler == profile->scheduler_name() && !state.opts_out_of_routing(pod);
    if (!ours && !state.context_of(pod).routable) continue;
    done.emplace_back(variable);
    for (std::size_t i = 0; i < pod.containers.size(); ++i) {
      if (!has_gpu(i)) evaluation.edits.set_env(pod, i, variable, profile->mutation.env.no_devices);
    }
  }
}

}  // namespace

void mutate_pod(const Pod& pod, const ClusterState& state, Decision& decision) {
  auto evaluation = evaluate(pod, state, devices::Stage::draft, Hints::skip);
  if (evaluation.error) return;
  decision.warn(evaluation.warnings);
  if (!evaluation.priced_requests.empty() && evaluation.priced_requests.front().request.managed) {
    prepare_for_scheduler(pod, evaluation.priced_requests.front(), state, evaluation.edits);
  }
  hide_devices(pod, state, evaluation);
  decision.patch = render_patch(pod, evaluation.edits);
}

}  // namespace gpugate::admission
