#include "webhook/admission/policy.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace gpugate::admission {
namespace {

std::string node_name_message(const devices::Profile& profile) {
  return fmt::format("nodeName is set, so {} would never give this pod a card; use node affinity or a nodeSelector",
                     profile.scheduler_name());
}

/// A sharing plugin fails a pod that its scheduler has not placed, even if that asks for whole cards.
std::optional<std::string> preset_node_violation(const api::Pod& pod, const devices::PodRequest& pod_request,
                                                 const ClusterState& state) {
  const auto* node = state.config->deny_node_name ? state.nodes.inventory().find(pod.nodes.node_name) : nullptr;
  const auto is_slice = [](const devices::ContainerRequest& each) { return !each.slice.empty(); };
  if (node == nullptr || std::ranges::all_of(pod_request.containers, is_slice)) return std::nullopt;
  for (const auto& use : state.config->catalog.uses_of(pod_request.profile->resource(devices::Value::count))) {
    const auto* offer = node->cards_for(*use.profile);
    if (offer != nullptr && offer->shape->origin == devices::Origin::listed && !use.profile->allowed.node_name) {
      return node_name_message(*use.profile);
    }
  }
  return std::nullopt;
}

std::optional<std::string> unbooked_devices(const api::Pod& pod, const Evaluation& evaluation,
                                            const ClusterState& state) {
  const auto& catalog = state.config->catalog;
  const auto variable = catalog.visible_devices();
  for (std::size_t i = 0; i < pod.containers.size(); ++i) {
    const auto devices = pod.containers[i].env.value(variable);
    if (devices.empty() || devices == "none" || devices == "void" || evaluation.gives_gpu_to(i)) continue;
    if (evaluation.stage == devices::Stage::draft && hides_devices(pod, *catalog.find(devices::leading_profile), state))
      break;
    return fmt::format(
        "container \"{}\" sets {} to \"{}\" but has no GPU limit, so it may use cards that no scheduler or quota "
        "counts; give it a limit, or remove the variable",
        excerpt(pod.containers[i].name), variable, excerpt(devices));
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> dialect_violation(const api::Pod& pod, const devices::PodRequest& pod_request,
                                             const config::Config& config) {
  const auto& profile = *pod_request.profile;
  if (pod_request.service != devices::Service::own) return std::nullopt;
  if (config.deny_node_name && !profile.allowed.node_name && !pod.nodes.node_name.empty())
    return node_name_message(profile);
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

void judge_policy(const api::Pod& pod, const Evaluation& evaluation, const ClusterState& state, Decision& decision) {
  if (decision.lifted.policy) return;
  for (const auto& priced : evaluation.priced_requests) {
    auto violation = dialect_violation(pod, priced.request, *state.config);
    if (!violation) violation = preset_node_violation(pod, priced.request, state);
    if (violation) decision.refuse(Reason::policy_violation, std::move(*violation));
  }
  const auto severity = state.config->visible_devices;
  auto unbooked = severity == config::Severity::allow ? std::nullopt : unbooked_devices(pod, evaluation, state);
  if (!unbooked) return;
  if (severity == config::Severity::deny) {
    decision.refuse(Reason::policy_violation, std::move(*unbooked));
  } else {
    decision.warn(std::move(*unbooked));
  }
}

}  // namespace gpugate::admission
