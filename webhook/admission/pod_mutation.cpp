#include "webhook/admission/assessment.hpp"
#include "webhook/admission/messages.hpp"
#include "webhook/admission/patch.hpp"
#include "webhook/admission/pods.hpp"

namespace gpugate::admission {
namespace {

using devices::Edits;
using devices::Pod;

/// People copy these with `kubectl get -o yaml`, and the scheduler would believe them.
void remove_allocation_records(const Pod& pod, const devices::Catalog& catalog, Edits& edits) {
  if (pod.annotations.empty()) return;
  const auto remove = [&](const std::string& key) { edits.set_annotation(pod, key, std::nullopt); };
  for (const auto* profile : catalog.enabled()) {
    remove(profile->allocation.record);
    remove(profile->allocation.node);
    std::ranges::for_each(profile->allocation.others, remove);
  }
}

void prepare_for_scheduler(const Pod& pod, const Quote& quote, const World& world, Edits& edits) {
  const auto& profile = *quote.demand.profile;
  if (const auto scheduler = scheduler_for(pod, quote.demand, world); scheduler != pod.scheduler) {
    edits.set_spec("schedulerName", std::string(scheduler));
  }
  if (pod.runtime_class.empty() && !profile.runtime_class.empty())
    edits.set_spec("runtimeClassName", profile.runtime_class);
  if (!profile.core_policy.empty() && !profile.env.core_policy.empty()) {
    for (const auto& ask : quote.demand.asks)
      edits.set_env(pod, ask.container, profile.env.core_policy, profile.core_policy);
  }
  remove_allocation_records(pod, world.settings->catalog, edits);
  edits.set_annotation(pod, "gpugate.io/charge", charge_text(quote.price));
}

/// Some images ask the container runtime for every device. overwriteEnv denies that to containers that have no limit.
void hide_devices(const Pod& pod, const World& world, Assessment& assessment) {
  const auto has_gpu = [&](std::size_t container) {
    if (assessment.quotes.empty()) return false;
    const auto& asks = assessment.quotes.front().demand.asks;
    return std::ranges::binary_search(asks, container, {}, &devices::Ask::container);
  };
  std::vector<std::string_view> done;
  for (const auto* profile : world.settings->catalog.hiders()) {
    const auto& variable = profile->env.visible_devices;
    if (includes(done, variable)) continue;
    const bool ours = pod.scheduler == profile->scheduler_name() && !world.opts_out_of_routing(pod);
    if (!ours && !world.setting_of(pod).routable) continue;
    done.emplace_back(variable);
    for (std::size_t i = 0; i < pod.containers.size(); ++i) {
      if (!has_gpu(i)) assessment.edits.set_env(pod, i, variable, profile->env.no_devices);
    }
  }
}

}  // namespace

void mutate_pod(const Pod& pod, const World& world, Decision& decision) {
  auto assessment = assess(pod, world, devices::Stage::draft, Hints::skip);
  if (assessment.fault) return;
  decision.warn(assessment.warnings);
  if (!assessment.quotes.empty() && assessment.quotes.front().demand.managed) {
    prepare_for_scheduler(pod, assessment.quotes.front(), world, assessment.edits);
  }
  hide_devices(pod, world, assessment);
  decision.patch = render_patch(pod, assessment.edits);
}

}  // namespace gpugate::admission
