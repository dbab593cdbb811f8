#include "webhook/admission/review.hpp"

#include "harness.hpp"
#include "webhook/admission/filters.hpp"
#include "webhook/admission/patch.hpp"
#include "webhook/admission/pipeline.hpp"

using namespace gpugate;

namespace {

admission::ClusterState make_state() {
  const auto& config = fuzz::default_config();
  admission::ClusterState state{&config};
  for (const auto* dialect : {"hami", "volcano", "kai"}) {
    auto node = pool_node({dialect, "T4", 15360, 2, {}}, dialect, config.catalog);
    node.presence = devices::Node::Presence::present;
    state.inventory.put(std::move(node));
  }
  auto& quota = state.tenants["a"].quotas.emplace_back();
  quota.limits = config.known_limits;
  for (auto& limit : quota.limits) limit.hard = devices::Amount(1000);
  return state;
}

/// A patch must apply, and leave nothing more to patch.
void check_mutation(admission::Request request, const admission::ClusterState& state) {
  const auto patch = mutate(request, state).patch;
  if (patch.empty()) return;
  json::value patched(request.object.json(), {});
  admission::apply_patch(patched, patch);
  request.object = Field(patched);
  fuzz::expect(mutate(request, state).patch.empty());
}

std::string answer_to(std::string_view body, const FieldFilter& filter, const admission::ClusterState& state) {
  const admission::Review review(body, filter);
  admission::Decision decision;
  try {
    const auto request = review.request();
    check_mutation(request, state);
    decision = validate(request, state);
    const auto& tenant = state.tenant(request.name_space);
    if (decision.reservation) settle(decision, weigh(*decision.reservation, tenant.quotas, tenant.pods));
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
  const auto answer = answer_to(body, filter, state);
  fuzz::expect(parse_json(answer, {}, admission::review_limits).error.empty());
  return 0;
}
