#include "quota/verdict.hpp"

namespace gpugate::quota {
namespace {

LimitCheck check_limit(const ReservationRequest& request, const Quota& quota, const Limit& limit,
                       const UsageIndex& pods, const UnseenReservations& pending) {
  const auto live = [&](std::string_view name) {
    const auto* pod = pods.find(name);
    return pod != nullptr ? pod->consumer.against(quota, limit) : Amount();
  };
  Amount reserved;
  for (const auto& [name, consumers] : pending) {
    if (name == request.consumer.name) continue;
    Amount largest;
    for (const auto& consumer : consumers) largest = std::max(largest, consumer.against(quota, limit));
    reserved += largest - live(name);
  }
  const auto others = pods.used(quota, limit) - live(request.consumer.name);
  return {quota.name, limit, request.adds(quota, limit), others + reserved, reserved};
}

}  // namespace

Amount ReservationRequest::adds(const Quota& quota, const Limit& limit) const {
  return was && quota.covers(*was) ? Amount() : consumer.against(quota, limit);
}

bool is_limited(const ReservationRequest& request, std::span<const Quota> quotas) {
  return std::ranges::any_of(quotas, [&](const Quota& quota) {
    return std::ranges::any_of(quota.limits, [&](const Limit& limit) { return !request.adds(quota, limit).zero(); });
  });
}

Verdict weigh(const ReservationRequest& request, std::span<const Quota> quotas, const UsageIndex& pods,
              const UnseenReservations& pending) {
  constexpr std::size_t usual_limits = 4;
  Verdict verdict;
  verdict.checks.reserve(usual_limits);
  for (const auto& quota : quotas) {
    for (const auto& limit : quota.limits) {
      if (request.adds(quota, limit).zero()) continue;
      verdict.checks.push_back(check_limit(request, quota, limit, pods, pending));
      if (verdict.checks.back().exceeded()) verdict.kind = Verdict::Kind::exceeded;
    }
  }
  return verdict;
}

}  // namespace gpugate::quota
