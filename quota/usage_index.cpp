#include "quota/usage_index.hpp"

#include <fmt/compile.h>

#include <utility>

namespace gpugate::quota {
namespace {

bool has_choice_of_models(const Usage& usage) {
  const auto are_alternatives = [](const FamilyCharge& a, const FamilyCharge& b) {
    return a.family.starts_with(model_family) && b.family.starts_with(alternatives_of(a.family));
  };
  return std::ranges::adjacent_find(usage, are_alternatives) != usage.end();
}

}  // namespace

std::string short_id(const std::string& id) {
  constexpr std::size_t uid_size = 36;
  return id.size() <= uid_size ? id : std::to_string(StringHash{}(id));
}

Usage usage_of(std::span<const devices::PricedRequest> requests) {
  Usage usage;
  usage.reserve(requests.empty() ? 0 : 1 + requests.front().price.models.size());
  const auto add = [&](std::string family, const Charge& charge) {
    auto line = std::ranges::find(usage, family, &FamilyCharge::family);
    if (line == usage.end()) line = usage.insert(line, {std::move(family), {}});
    line->charge = line->charge + charge;
  };
  for (const auto& [request, price] : requests) {
    add(request.profile->quota_of, price.charge);
    for (const auto& [model, charge, sized] : price.models) {
      if (!model.empty())
        usage.push_back({fmt::format(FMT_COMPILE("{}{}:{}"), model_family, request.profile->name, model), charge});
    }
    std::map<std::string_view, api::Peak<Amount>> slices;
    for (const auto& each : request.containers) {
      if (!each.slice.empty()) slices[each.slice].add(each.role, each.container, Amount(each.count));
    }
    for (const auto& [slice, peak] : slices) add(std::string(slice_family).append(slice), {peak.total(), {}, {}, {}});
  }
  // As a ledger gives them back.
  std::ranges::sort(usage, {}, &FamilyCharge::family);
  return usage;
}

Consumer consumer_of(const api::Pod& pod, std::span<const devices::PricedRequest> requests) {
  return {pod.uid, pod.name, short_id(pod.owner), scope_facts(pod), usage_of(requests)};
}

void UsageIndex::put(LivePod pod) {
  if (!pod.consumer.owner.empty()) pod.owner_hash = StringHash{}(std::exchange(pod.consumer.owner, std::string()));
  auto& place = pods_[pod.consumer.name];
  count(place.consumer, false);
  place = std::move(pod);
  count(place.consumer, true);
}

void UsageIndex::erase(std::string_view name) {
  const auto found = pods_.find(name);
  if (found == pods_.end()) return;
  count(found->second.consumer, false);
  pods_.erase(found);
}

void UsageIndex::count(const Consumer& consumer, bool adding) {
  const bool is_undecided = has_choice_of_models(consumer.usage);
  if (is_undecided) {
    const auto alike = undecided_.try_emplace({consumer.scope, consumer.usage}).first;
    alike->second += adding ? 1 : -1;
    if (alike->second == 0) undecided_.erase(alike);
  }
  for (const auto& line : consumer.usage) {
    if (is_undecided && line.family.starts_with(model_family)) continue;
    auto total = std::ranges::find_if(
        totals_, [&](const Total& t) { return t.family == line.family && t.scope == consumer.scope; });
    if (total == totals_.end()) total = totals_.insert(total, {consumer.scope, line.family, {}});
    total->charge = adding ? total->charge + line.charge : total->charge - line.charge;
    if (total->charge == Charge{}) totals_.erase(total);
  }
}

Amount UsageIndex::used(const Quota& quota, const Limit& limit) const {
  Amount sum;
  for (const auto& total : totals_) {
    if (limit.counts(total.family) && quota.covers(total.scope)) sum += limit.of(total.charge);
  }
  if (limit.models.empty()) return sum;
  for (const auto& [choice, pods] : undecided_) {
    if (quota.covers(choice.first)) sum += limit.of(choice.second) * pods;
  }
  return sum;
}

std::size_t UsageIndex::owned_by(std::string_view owner) const {
  return static_cast<std::size_t>(std::ranges::count_if(
      pods_, [hash = StringHash{}(owner)](const auto& entry) { return entry.second.owner_hash == hash; }));
}

std::uint64_t UsageIndex::newest_version() const {
  std::uint64_t newest = 0;
  for (const auto& entry : pods_) newest = std::max(newest, entry.second.version);
  return newest;
}

void EndedPods::add(const std::string& uid) {
  constexpr std::size_t remembered = 4096;
  if (!uids_.insert(uid).second) return;
  order_.push_back(uid);
  if (order_.size() <= remembered) return;
  uids_.erase(order_.front());
  order_.pop_front();
}

}  // namespace gpugate::quota
