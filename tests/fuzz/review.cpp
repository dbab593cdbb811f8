#include "webhook/admission/review.hpp"

#include "harness.hpp"
#include "webhook/admission/patch.hpp"
#include "webhook/admission/pipeline.hpp"

using namespace gpugate;

namespace {

/// A node that every dialect of NVIDIA cards can use, and a quota with every key.
std::unique_ptr<const cache::ClusterState> make_state() {
  const auto& config = fuzz::default_config();
  auto state = std::make_unique<cache::ClusterState>(config);
  const auto node = parse_single(R"(
    metadata:
      name: node
      labels: {nvidia.com/gpu.product: T4, nvidia.com/gpu.count: 2, nvidia.com/gpu.memory: 15360}
      annotations:
        hami.io/node-nvidia-register: "a,10,15360,100,T4,0,true:b,10,15360,100,T4,0,true:c,10,23028,100,A10,0,true:"
        volcano.sh/node-vgpu-register: "a,10,15360,T4,true:b,10,15360,T4,true:"
    status: {allocatable: {nvidia.com/gpu: 2, volcano.sh/vgpu-number: 20}})",
                                 "node");
  state->nodes.put(node.root(), {});
  auto quota =
      parse_single("{metadata: {namespace: a, name: all}, spec: {hard: {gpugate.io/devices.a10: 0}}}", "quota");
  for (const auto& limit : config.known_limits) {
    quota.json().at("spec").at("hard").as_object()[limit.key] =
        limit.unit_mib == 0 && limit.dimension == quota::Dimension::memory ? "1000Mi" : "1000";
  }
  state->quotas.put(quota.root(), {});
  return state;
}

std::string patch_for(const admission::Request& request, const cache::ClusterState& state) {
  auto decision = mutate(request, state);
  steer(decision, {}, state);
  return decision.patch;
}

/// A patch must apply, and leave nothing more to patch.
void check_mutation(admission::Request request, const cache::ClusterState& state) {
  const auto patch = patch_for(request, state);
  if (patch.empty()) return;
  json::value patched(request.object.json(), {});
  admission::apply_patch(patched, patch);
  request.object = Field(patched);
  fuzz::expect(patch_for(request, state).empty());
}

std::string answer_to(std::string_view body, const FieldFilter& filter, const cache::ClusterState& state) {
  const admission::Review review(body, filter);
  admission::Decision decision;
  try {
    const auto request = review.request();
    check_mutation(request, state);
    decision = validate(request, state);
    settle_from_memory(decision, request.name_space, state);
  } catch (const FieldError& error) {
    decision.refuse(admission::Reason::bad_request, error.what());
  }
  for (const auto& warning : decision.all_warnings()) fuzz::expect(warning.find('\n') == std::string::npos);
  return review.envelope().answer(decision);
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer names it
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const auto state = make_state();
  static const auto filter = admission::review_filter();
  const auto body = fuzz::as_text(data, size);
  const auto answer = answer_to(body, filter, *state);
  fuzz::expect(parse_json(answer, {}, admission::review_limits).error.empty());
  return 0;
}
