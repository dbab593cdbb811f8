#include "quota/verdict.hpp"

namespace gpugate::quota {
namespace {

LimitCheck check_limit(std::string_view own_name, Amount added, const Quota& quota, const Limit& limit,
                       const CountedPods& pods, const UnseenReservations& pending) {
  const auto live = [&](std::string_view name) {
    const auto* pod = pods.find(name);
    return pod != nullptr ? pod->consumer.against(quota, limit) : Amount();
  };
  Amount reserved;
  for (const auto& [name, consumers] : pending) {
    if (name == own_name) continue;
    Amount largest;
    for (const auto& consumer : consumers) largest = std::max(largest, consumer.against(quota, limit));
    reserved += largest - live(name);
  }
  const auto others = pods.used(quota, limit) - live(own_name);
  return {quota.name, limit, added, others + reserved, reserved, quota.noun};
}

Verdict weigh_as(std::string_view name, const ReservationRequest& request, std::span<const Quota> quotas,
                 const CountedPods& pods, const UnseenReservations& pending) {
  constexpr std::size_t usual_limits = 4;
  Verdict verdict;
  verdict.checks.reserve(usual_limits);
  for (const auto& quota : quotas) {
    for (const auto& limit : quota.limits) {
      const auto added = request.adds(quota, limit);
      if (added.zero()) continue;
      verdict.checks.push_back(check_limit(name, added, quota, limit, pods, pending));
      if (verdict.checks.back().exceeded()) verdict.kind = Verdict::Kind::exceeded;
    }
  }
  return verdict;
}

}  // namespace

Amount ReservationRequest::adds(const Quota& quota, const Limit& limit) const {
  return was && quota.covers(*was) ? Amount() : consumer.against(quota, limit);
}

void Verdict::join(Verdict other) {
  if (kind == Kind::admitted || other.kind == Kind::exceeded) {
    kind = other.kind;
    error = std::move(other.error);
  }
  if (checks.empty()) {
    checks = std::move(other.checks);
  } else {
    std::ranges::move(other.checks, std::back_inserter(checks));
  }
}

bool is_limited(const ReservationRequest& request, std::span<const Account> accounts) {
  return any_limit(accounts,
                   [&](const Quota& quota, const Limit& limit) { return !request.adds(quota, limit).zero(); });
}

Verdict weigh(const ReservationRequest& request, std::span<const Quota> quotas, const CountedPods& pods,
              const UnseenReservations& pending) {
  return weigh_as(request.consumer.name, request, quotas, pods, pending);
}

Verdict weigh(const ReservationRequest& request, std::string_view name_space, std::span<const Account> accounts) {
  Verdict verdict;
  for (const auto& account : accounts) {
    const auto& name = request.consumer.name;
    verdict.join(weigh_as(account.budget_uid.empty() ? name : qualified_name(name_space, name), request, account.quotas,
                          account.pods, {}));
  }
  return verdict;
}

}  // namespace gpugate::quota
