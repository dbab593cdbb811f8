#include "webhook/cluster/pod_tracker.hpp"

#include "webhook/admission/evaluation.hpp"

namespace gpugate::cluster {
namespace {

using devices::Pod;

std::string key_of(const Pod& pod) { return pod.name_space + "/" + pod.name; }
std::string_view namespace_in(std::string_view key) { return key.substr(0, key.find('/')); }
std::string_view name_in(std::string_view key) { return key.substr(key.find('/') + 1); }

bool has_ended(const Pod& pod, std::int64_t unix_time) {
  return pod.finished || (pod.grace_ends && *pod.grace_ends < unix_time);
}

std::size_t sizing_of(const Pod& pod, const std::vector<admission::PricedRequest>& priced_requests) {
  std::string text;
  if (pod.annotations.empty() || priced_requests.empty()) return StringHash{}(text);
  for (const auto& key : priced_requests.front().request.profile->keys.frozen_annotations) {
    if (const auto* value = pod.annotations.find(key)) text.append(key).append("=").append(*value).append("\n");
  }
  return StringHash{}(text);
}

bool is_final(const devices::PodRequest& pod_request, const devices::Price& price) {
  return !pod_request.nodes.node_name.empty() && price.fit != devices::Price::Fit::no_cards && price.sized;
}

bool is_dearest_candidate(const devices::PodRequest& pod_request, const devices::Price& price) {
  return pod_request.nodes.node_name.empty() && price.sized;
}

quota::Usage larger_of(quota::Usage usage, const quota::Usage& other) {
  for (const auto& line : other) {
    const auto same = std::ranges::find(usage, line.family, &quota::FamilyCharge::family);
    if (same == usage.end()) {
      usage.push_back(line);
    } else {
      same->charge = larger(same->charge, line.charge);
    }
  }
  return usage;
}

}  // namespace

const quota::LivePod* PodTracker::booked(std::string_view key) const {
  return state_->tenant(namespace_in(key)).pods.find(name_in(key));
}

std::optional<PodTracker::Appraisal> PodTracker::look_at(const Pod& pod) const {
  if (state_->config->is_helper(pod.name_space)) return std::nullopt;
  const auto key = key_of(pod);
  const auto* before = booked(key);
  const auto* known = before != nullptr && before->consumer.uid == pod.uid ? lookup(records_, key) : nullptr;
  auto evaluation = evaluate(pod, *state_, devices::Stage::final, admission::Hints::skip);
  auto& priced_requests = evaluation.priced_requests;
  if (priced_requests.empty() && known == nullptr) return std::nullopt;

  Appraisal appraisal{{evaluation.consumer(pod), pod.version}, {}};
  auto& [live, record] = appraisal;
  live.consumer.owner = std::string();
  record.sizing = sizing_of(pod, priced_requests);
  if (!priced_requests.empty())
    record.allocation = allocation_of(pod, priced_requests.front().request, priced_requests.front().price);
  // Annotations can also change through subresources that no webhook sees.
  record.tampered = known != nullptr && (known->tampered || known->sizing != record.sizing);
  if (record.tampered) {
    live.consumer.usage = larger_of(before->consumer.usage, live.consumer.usage);
  } else if (known != nullptr && known->unsettled.empty()) {
    live.consumer.usage = before->consumer.usage;
  } else if (!std::ranges::all_of(priced_requests,
                                  [](const auto& priced) { return is_final(priced.request, priced.price); })) {
    record.may_only_rise = is_dearest_candidate(priced_requests.front().request, priced_requests.front().price);
    if (known != nullptr && known->may_only_rise && pod.nodes.node_name.empty()) {
      record.may_only_rise = true;
      live.consumer.usage = larger_of(before->consumer.usage, live.consumer.usage);
    }
    for (auto& priced : priced_requests) record.unsettled.push_back(std::move(priced.request));
  }
  return appraisal;
}

std::optional<quota::LivePod> PodTracker::appraise(const Pod& pod, std::int64_t unix_time) const {
  auto appraisal = has_ended(pod, unix_time) ? std::nullopt : look_at(pod);
  return appraisal ? std::optional(std::move(appraisal->live)) : std::nullopt;
}

void PodTracker::put(const Pod& pod, std::int64_t unix_time, std::optional<devices::Allocation> allocation) {
  const auto key = key_of(pod);
  auto appraisal = look_at(pod);
  const auto* before = booked(key);
  if (before != nullptr && before->consumer.uid != pod.uid) erase(key);
  if (!appraisal) return;
  if (has_ended(pod, unix_time)) {
    erase(key);
    ended_pods_.add(pod.uid);
    return;
  }
  auto& record = records_[key];
  state_->occupancy.remove(record.allocation);
  record = std::move(appraisal->record);
  if (allocation) record.allocation = std::move(*allocation);
  state_->occupancy.add(record.allocation);
  state_->tenants[pod.name_space].pods.put(std::move(appraisal->live));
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
  ended_pods_.add(booked(key)->consumer.uid);
  state_->occupancy.remove(record->second.allocation);
  state_->tenants.find(namespace_in(key))->second.pods.erase(name_in(key));
  unsettled_.erase(key);
  grace_ends_.erase(key);
  records_.erase(record);
}

void PodTracker::reprice() {
  std::erase_if(unsettled_, [&](const std::string& key) {
    auto& record = records_.at(key);
    auto& requests = record.unsettled;
    auto live = *booked(key);
    const auto floor = record.may_only_rise ? live.consumer.usage : quota::Usage();
    live.consumer.usage.clear();
    bool settled = true;
    for (const auto& pod_request : requests) {
      const auto fresh = price(pod_request, state_->inventory);
      live.consumer.usage.push_back({pod_request.profile->quota_of, fresh.charge});
      settled &= is_final(pod_request, fresh);
      record.may_only_rise |= is_dearest_candidate(pod_request, fresh);
    }
    live.consumer.usage = larger_of(std::move(live.consumer.usage), floor);
    state_->tenants.find(namespace_in(key))->second.pods.put(std::move(live));
    if (settled) requests = std::vector<devices::PodRequest>();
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
