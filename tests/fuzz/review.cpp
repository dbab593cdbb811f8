#include "webhook/admission/review.hpp"

#include "harness.hpp"
#include "webhook/admission/filters.hpp"
#include "webhook/admission/patch.hpp"
#include "webhook/admission/pipeline.hpp"

using namespace gpugate;

namespace {

admission::World make_world() {
  const auto& settings = fuzz::default_settings();
  admission::World world{&settings};
  for (const auto* dialect : {"hami", "volcano", "kai"}) {
    auto node = pool_node({dialect, "T4", 15360, 2, {}}, dialect, settings.catalog);
    node.presence = devices::Node::Presence::present;
    world.inventory.put(std::move(node));
  }
  auto& quota = world.tenants["a"].quotas.emplace_back();
  quota.limits = settings.known_limits;
  for (auto& limit : quota.limits) limit.hard = devices::Amount(1000);
  return world;
}

/// A patch must apply, and leave nothing more to patch.
void check_mutation(admission::Request request, const admission::World& world) {
  const auto patch = mutate(request, world).patch;
  if (patch.empty()) return;
  json::value patched(request.object.json(), {});
  admission::apply_patch(patched, patch);
  request.object = Field(patched);
  fuzz::expect(mutate(request, world).patch.empty());
}

std::string answer_to(std::string_view body, const FieldFilter& filter, const admission::World& world) {
  const admission::Review review(body, filter);
  admission::Decision decision;
  try {
    const auto request = review.request();
    check_mutation(request, world);
    decision = validate(request, world);
    const auto& tenant = world.tenant(request.name_space);
    if (decision.claim) settle(decision, weigh(*decision.claim, tenant.quotas, tenant.book));
  } catch (const FieldError& error) {
    decision.refuse(admission::Reason::bad_request, error.what());
  }
  for (const auto& warning : decision.all_warnings()) fuzz::expect(warning.find('\n') == std::string::npos);
  return review.envelope().answer(decision);
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer names it
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const auto world = make_world();
  static const auto filter = admission::review_filter();
  const auto body = fuzz::as_text(data, size);
  const auto answer = answer_to(body, filter, world);
  fuzz::expect(parse_json(answer, {}, admission::review_limits).error.empty());
  return 0;
}
