#include "quota/verdict.hpp"

namespace gpugate::quota {
namespace {

Standing stand(const Claim& claim, const Quota& quota, const Limit& limit, const Book& book, const Pending& pending) {
  const auto live = [&](std::string_view name) {
    const auto* pod = book.find(name);
    return pod != nullptr ? pod->holder.against(quota, limit) : Amount();
  };
  Amount reserved;
  for (const auto& [name, holders] : pending) {
    if (name == claim.holder.name) continue;
    Amount largest;
    for (const auto& holder : holders) largest = std::max(largest, holder.against(quota, limit));
    reserved += largest - live(name);
  }
  const auto others = book.used(quota, limit) - live(claim.holder.name);
  return {quota.name, limit, claim.adds(quota, limit), others + reserved, reserved};
}

}  // namespace

Amount Claim::adds(const Quota& quota, const Limit& limit) const {
  return was && quota.covers(*was) ? Amount() : holder.against(quota, limit);
}

bool is_limited(const Claim& claim, std::span<const Quota> quotas) {
  return std::ranges::any_of(quotas, [&](const Quota& quota) {
    return std::ranges::any_of(quota.limits, [&](const Limit& limit) { return !claim.adds(quota, limit).zero(); });
  });
}

Verdict weigh(const Claim& claim, std::span<const Quota> quotas, const Book& book, const Pending& pending) {
  constexpr std::size_t usual_limits = 4;
  Verdict verdict;
  verdict.standings.reserve(usual_limits);
  for (const auto& quota : quotas) {
    for (const auto& limit : quota.limits) {
      if (claim.adds(quota, limit).zero()) continue;
      verdict.standings.push_back(stand(claim, quota, limit, book, pending));
      if (verdict.standings.back().exceeded()) verdict.kind = Verdict::Kind::exceeded;
    }
  }
  return verdict;
}

}  // namespace gpugate::quota
