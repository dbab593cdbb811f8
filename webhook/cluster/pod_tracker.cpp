#include "webhook/cluster/pod_tracker.hpp"

#include "webhook/admission/assessment.hpp"

namespace gpugate::cluster {
namespace {

using devices::Pod;

std::string key_of(const Pod& pod) { return pod.name_space + "/" + pod.name; }
std::string_view namespace_in(std::string_view key) { return key.substr(0, key.find('/')); }
std::string_view name_in(std::string_view key) { return key.substr(key.find('/') + 1); }

bool has_ended(const Pod& pod, std::int64_t unix_time) {
  return pod.finished || (pod.grace_ends && *pod.grace_ends < unix_time);
}

std::size_t sizing_of(const Pod& pod, const std::vector<admission::Quote>& quotes) {
  std::string text;
  if (pod.annotations.empty() || quotes.empty()) return StringHash{}(text);
  for (const auto& key : quotes.front().demand.profile->frozen_annotations) {
    if (const auto* value = pod.annotations.find(key)) text.append(key).append("=").append(*value).append("\n");
  }
  return StringHash{}(text);
}

bool is_final(const devices::Demand& demand, const devices::Price& price) {
  return !demand.nodes.node_name.empty() && price.fit != devices::Price::Fit::no_cards && price.sized;
}

bool is_dearest_candidate(const devices::Demand& demand, const devices::Price& price) {
  return demand.nodes.node_name.empty() && price.sized;
}

quota::Bill larger_of(quota::Bill bill, const quota::Bill& other) {
  for (const auto& line : other) {
    const auto same = std::ranges::find(bill, line.family, &quota::BillLine::family);
    if (same == bill.end()) {
      bill.push_back(line);
    } else {
      same->charge = larger(same->charge, line.charge);
    }
  }
  return bill;
}

}  // namespace

const quota::LivePod* PodTracker::booked(std::string_view key) const {
  return world_->tenant(namespace_in(key)).book.find(name_in(key));
}

std::optional<PodTracker::Appraisal> PodTracker::look_at(const Pod& pod) const {
  if (world_->settings->is_helper(pod.name_space)) return std::nullopt;
  const auto key = key_of(pod);
  const auto* before = booked(key);
  const auto* known = before != nullptr && before->holder.uid == pod.uid ? lookup(records_, key) : nullptr;
  auto assessment = assess(pod, *world_, devices::Stage::final, admission::Hints::skip);
  auto& quotes = assessment.quotes;
  if (quotes.empty() && known == nullptr) return std::nullopt;

  Appraisal appraisal{{assessment.holder(pod), pod.version}, {}};
  auto& [live, record] = appraisal;
  live.holder.owner = std::string();
  record.sizing = sizing_of(pod, quotes);
  if (!quotes.empty()) record.seating = seating_of(pod, quotes.front().demand, quotes.front().price);
  // Annotations can also change through subresources that no webhook sees.
  record.tampered = known != nullptr && (known->tampered || known->sizing != record.sizing);
  if (record.tampered) {
    live.holder.bill = larger_of(before->holder.bill, live.holder.bill);
  } else if (known != nullptr && known->unsettled.empty()) {
    live.holder.bill = before->holder.bill;
  } else if (!std::ranges::all_of(quotes, [](const auto& quote) { return is_final(quote.demand, quote.price); })) {
    record.may_only_rise = is_dearest_candidate(quotes.front().demand, quotes.front().price);
    if (known != nullptr && known->may_only_rise && pod.nodes.node_name.empty()) {
      record.may_only_rise = true;
      live.holder.bill = larger_of(before->holder.bill, live.holder.bill);
    }
    for (auto& quote : quotes) record.unsettled.push_back(std::move(quote.demand));
  }
  return appraisal;
}

std::optional<quota::LivePod> PodTracker::appraise(const Pod& pod, std::int64_t unix_time) const {
  auto appraisal = has_ended(pod, unix_time) ? std::nullopt : look_at(pod);
  return appraisal ? std::optional(std::move(appraisal->live)) : std::nullopt;
}

void PodTracker::put(const Pod& pod, std::int64_t unix_time, std::optional<devices::Seating> seating) {
  const auto key = key_of(pod);
  auto appraisal = look_at(pod);
  const auto* before = booked(key);
  if (before != nullptr && before->holder.uid != pod.uid) erase(key);
  if (!appraisal) return;
  if (has_ended(pod, unix_time)) {
    erase(key);
    departures_.add(pod.uid);
    return;
  }
  auto& record = records_[key];
  world_->occupancy.remove(record.seating);
  record = std::move(appraisal->record);
  if (seating) record.seating = std::move(*seating);
  world_->occupancy.add(record.seating);
  world_->tenants[pod.name_space].book.put(std::move(appraisal->live));
  if (record.unsettled.empty()) {
    unsettled_.erase(key);
  } else {
    unsettled_.insert(key);
  }
  if (pod.grace_ends) grace_ends_[key] = *pod.grace_ends;
}

void PodTracker::erase(const std::string& key) {
  const auto record = records_.find(key);
  if (record == records_.end()) return;
  departures_.add(booked(key)->holder.uid);
  world_->occupancy.remove(record->second.seating);
  world_->tenants.find(namespace_in(key))->second.book.erase(name_in(key));
  unsettled_.erase(key);
  grace_ends_.erase(key);
  records_.erase(record);
}

void PodTracker::reprice() {
  std::erase_if(unsettled_, [&](const std::string& key) {
    auto& record = records_.at(key);
    auto& demands = record.unsettled;
    auto live = *booked(key);
    const auto floor = record.may_only_rise ? live.holder.bill : quota::Bill();
    live.holder.bill.clear();
    bool settled = true;
    for (const auto& demand : demands) {
      const auto fresh = price(demand, world_->inventory);
      live.holder.bill.push_back({demand.profile->quota_of, fresh.charge});
      settled &= is_final(demand, fresh);
      record.may_only_rise |= is_dearest_candidate(demand, fresh);
    }
    live.holder.bill = larger_of(std::move(live.holder.bill), floor);
    world_->tenants.find(namespace_in(key))->second.book.put(std::move(live));
    if (settled) demands = std::vector<devices::Demand>();
    return settled;
  });
}

void PodTracker::release_terminated(std::int64_t unix_time) {
  std::vector<std::string> ended;
  for (const auto& [key, end] : grace_ends_) {
    if (end < unix_time) ended.push_back(key);
  }
  for (const auto& key : ended) erase(key);
}

std::vector<std::string> PodTracker::keys() const {
  std::vector<std::string> keys;
  keys.reserve(records_.size());
  for (const auto& record : records_) keys.push_back(record.first);
  return keys;
}

}  // namespace gpugate::cluster
