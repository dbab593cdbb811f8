#include "webhook/cache/pod_store.hpp"

#include <utility>

namespace gpugate::cache {
namespace {

using api::Pod;

bool has_ended(const Pod& pod, std::int64_t unix_time) {
  return pod.finished || (pod.grace_ends && *pod.grace_ends < unix_time);
}

std::size_t sizing_of(const Pod& pod, const std::vector<devices::PricedRequest>& priced_requests) {
  std::string text;
  if (pod.annotations.empty() || priced_requests.empty()) return StringHash{}(text);
  for (const auto& priced : priced_requests) {
    for (const auto& [key, value] : priced.request.profile->frozen_among(pod.annotations)) {
      text.append(key).append("=").append(value).append("\n");
    }
  }
  return StringHash{}(text);
}

/// A bound pod stays on its node, whatever becomes of the node's labels.
std::vector<devices::PricedRequest> price_where_it_is(const Pod& pod, const devices::RequestContext& context) {
  auto requests = read_requests(pod, context, devices::Stage::final).requests;
  for (auto& request : requests) {
    if (!pod.nodes.node_name.empty()) request.nodes = {pod.nodes.node_name, {}, {}};
  }
  return price_each(std::move(requests), *context.inventory);
}

/// What the scheduler wrote that it set aside, where the node's cards as they are now could suggest less.
quota::Usage recorded_usage(const Pod& pod, const devices::PricedRequest& priced,
                            const devices::Allocation& allocation) {
  const auto& profile = *priced.request.profile;
  if (!priced.price.depends_on_card || priced.request.service != devices::Service::own ||
      !pod.annotations.contains(profile.scheduler.allocation.record)) {
    return {};
  }
  quota::Charge recorded;
  for (const auto& card : allocation.cards) recorded.memory_mib += Amount(card.memory_mib);
  auto usage = quota::usage_of({&priced, 1});
  // The record does not say which of several models gave the memory.
  if (priced.price.models.size() > 1)
    std::erase_if(usage, [](const quota::FamilyCharge& line) { return quota::repeats_a_charge(line.family); });
  for (auto& line : usage) line.charge = recorded;
  return usage;
}

bool is_final(const devices::PricedRequest& priced) {
  return !priced.request.nodes.node_name.empty() && priced.price.fit != devices::Price::Fit::no_cards &&
         priced.price.size == devices::Price::Size::known;
}

bool is_dearest_candidate(const devices::PricedRequest& priced) {
  return priced.request.nodes.node_name.empty() && priced.price.sized();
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
  std::ranges::sort(usage, {}, &quota::FamilyCharge::family);
  return usage;
}

}  // namespace

quota::Usage PodStore::Record::settle(std::vector<devices::PricedRequest> priced_requests) {
  auto usage = larger_of(quota::usage_of(priced_requests), floor);
  // Until it is bound its price may only rise, since a node that has gone may come back.
  if (std::ranges::all_of(priced_requests, is_dearest_candidate)) floor = usage;
  unsettled = std::vector<devices::PodRequest>();
  if (std::ranges::all_of(priced_requests, is_final)) {
    floor = quota::Usage();
  } else {
    for (auto& priced : priced_requests) unsettled.push_back(std::move(priced.request));
  }
  return usage;
}

const quota::UsageIndex& PodStore::in(std::string_view name_space) const {
  const auto* usage = lookup(usage_, name_space);
  return usage != nullptr ? *usage : no_usage_;
}

std::size_t PodStore::size() const {
  std::size_t pods = 0;
  for (const auto& entry : usage_) pods += entry.second.pods().size();
  return pods;
}

const quota::LivePod* PodStore::charged(std::string_view key) const { return in(namespace_in(key)).find(name_in(key)); }

std::optional<PodStore::PricedPod> PodStore::price_pod(const Pod& pod) const {
  if (config_->is_helper(pod.name_space)) return std::nullopt;
  const auto key = key_of(pod.name_space, pod.name);
  const auto* before = charged(key);
  const auto* known = before != nullptr && before->consumer.uid == pod.uid ? lookup(records_, key) : nullptr;
  auto priced_requests = price_where_it_is(pod, {&config_->catalog, &nodes_->inventory(), devices::Routing::none});
  if (priced_requests.empty() && known == nullptr) return std::nullopt;

  PricedPod priced_pod{{quota::consumer_of(pod, priced_requests), pod.version}, {}};
  auto& [live, record] = priced_pod;
  record.sizing = sizing_of(pod, priced_requests);
  if (!priced_requests.empty())
    record.allocation = allocation_of(pod, priced_requests.front().request, priced_requests.front().price);
  // Annotations can also change through subresources that no webhook sees.
  record.tampered = known != nullptr && (known->tampered || known->sizing != record.sizing);
  if (record.tampered) {
    live.consumer.usage = larger_of(before->consumer.usage, live.consumer.usage);
  } else if (known != nullptr && known->unsettled.empty()) {
    live.consumer.usage = before->consumer.usage;
  } else if (!priced_requests.empty()) {
    if (!pod.nodes.node_name.empty()) {
      record.floor = recorded_usage(pod, priced_requests.front(), record.allocation);
    } else if (known != nullptr) {
      record.floor = known->floor;
    }
    live.consumer.usage = record.settle(std::move(priced_requests));
  }
  return priced_pod;
}

std::optional<quota::LivePod> PodStore::live_pod(const Field& object, const Now& now) const {
  const auto pod = api::read_pod(object, config_->catalog.env_names());
  auto priced_pod = has_ended(pod, now.unix_time) ? std::nullopt : price_pod(pod);
  return priced_pod ? std::optional(std::move(priced_pod->live)) : std::nullopt;
}

void PodStore::put(const Field& object, const Now& now) {
  put(api::read_pod(object, config_->catalog.env_names()), now);
}

void PodStore::put(const Pod& pod, const Now& now, std::optional<devices::Allocation> allocation) {
  const auto key = key_of(pod.name_space, pod.name);
  auto priced_pod = price_pod(pod);
  const auto* before = charged(key);
  if (before != nullptr && before->consumer.uid != pod.uid) erase(key);
  if (!priced_pod) return;
  if (has_ended(pod, now.unix_time)) {
    erase(key);
    ended_pods_.add(pod.uid);
    return;
  }
  auto& record = records_[key];
  occupancy_.remove(record.allocation);
  record = std::move(priced_pod->record);
  if (allocation) record.allocation = std::move(*allocation);
  occupancy_.add(record.allocation);
  usage_[pod.name_space].put(std::move(priced_pod->live));
  if (record.unsettled.empty()) {
    unsettled_.erase(key);
  } else {
    unsettled_.insert(key);
  }
  if (pod.grace_ends) grace_ends_[key] = *pod.grace_ends;
}

void PodStore::erase(const std::string& key) {
  const auto record = records_.find(key);
  if (record == records_.end()) return;
  ended_pods_.add(charged(key)->consumer.uid);
  occupancy_.remove(record->second.allocation);
  const auto usage = usage_.find(namespace_in(key));
  usage->second.erase(name_in(key));
  if (usage->second.pods().empty()) usage_.erase(usage);
  unsettled_.erase(key);
  grace_ends_.erase(key);
  records_.erase(record);
}

void PodStore::catch_up(const Now& now) {
  if (std::exchange(priced_at_, nodes_->changes()) != nodes_->changes()) reprice();
  release_terminated(now.unix_time);
}

void PodStore::reprice() {
  std::erase_if(unsettled_, [&](const std::string& key) {
    auto& record = records_.at(key);
    auto live = *charged(key);
    live.consumer.usage = record.settle(price_each(std::move(record.unsettled), nodes_->inventory()));
    usage_.find(namespace_in(key))->second.put(std::move(live));
    return record.unsettled.empty();
  });
}

void PodStore::release_terminated(std::int64_t unix_time) {
  std::vector<std::string> ended;
  for (const auto& [key, end] : grace_ends_) {
    if (end < unix_time) ended.push_back(key);
  }
  for (const auto& key : ended) erase(key);
}

std::vector<std::string> PodStore::keys() const {
  std::vector<std::string> keys;
  keys.reserve(records_.size());
  for (const auto& record : records_) keys.push_back(record.first);
  return keys;
}

}  // namespace gpugate::cache
