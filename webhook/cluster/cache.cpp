#include "webhook/cluster/cache.hpp"

#include <fmt/format.h>

#include "kube/client.hpp"
#include "webhook/admission/objects.hpp"

namespace gpugate::cluster {
namespace {

using Presence = devices::Node::Presence;

quota::QueueKind queue_kind(Kind kind) {
  return kind == Kind::volcano_queue ? quota::QueueKind::volcano : quota::QueueKind::kai;
}

std::string key_of(Kind kind, const Field& object) {
  const auto metadata = object["metadata"];
  return (info(kind).namespaced ? metadata["namespace"].scalar() + "/" : "") + metadata["name"].scalar();
}

}  // namespace

std::string KindInfo::path(std::string_view name_space) const {
  const auto scope = namespaced && !name_space.empty() ? "/namespaces/" + kube::url_encode(name_space) : "";
  return fmt::format("/{}/{}{}/{}", api_version == "v1" ? "api" : "apis", api_version, scope, plural);
}

std::optional<Kind> kind_of(const Field& object) {
  for (const auto& known : kinds) {
    if (object["kind"].text() == known.name &&
        admission::group_of(object["apiVersion"].text()) == admission::group_of(known.api_version)) {
      return known.kind;
    }
  }
  return std::nullopt;
}

Now system_now() {
  return {std::chrono::steady_clock::now(), std::chrono::system_clock::to_time_t(std::chrono::system_clock::now())};
}

Cache::Cache(const admission::Config& config, Options options)
    : options_(std::move(options)), state_{&config}, pods_(state_) {
  for (std::size_t i = 0; i < config.pools.size(); ++i) {
    // No node can have such a name.
    state_.inventory.put(pool_node(config.pools[i], fmt::format("pools[{}]", i), config.catalog));
  }
}

void Cache::put(Kind kind, const Field& object) {
  const auto metadata = object["metadata"];
  if (auto* unconfirmed = lookup(unconfirmed_, kind)) unconfirmed->erase(key_of(kind, object));
  if (kind == Kind::pod) {
    put_pod(admission::read_pod(object, state_.config->catalog));
  } else if (kind == Kind::node) {
    put_node(object);
  } else if (kind == Kind::quota) {
    put_quota(object);
  } else if (kind == Kind::name_space) {
    const std::scoped_lock lock(mutex_);
    auto& tenant = state_.tenants[metadata["name"].scalar()];
    tenant.labels = metadata["labels"].string_map();
    tenant.annotations = metadata["annotations"].string_map();
  } else {
    const std::scoped_lock lock(mutex_);
    state_.queues[{queue_kind(kind), metadata["name"].scalar()}] = admission::read_queue(object, queue_kind(kind));
  }
}

void Cache::put_or_skip(Kind kind, const Field& object) {
  try {
    put(kind, object);
  } catch (const FieldError& error) {
    ++counts_.unreadable;
    options_.log.warn("object skipped",
                      {{"kind", info(kind).name}, {"name", key_of(kind, object)}, {"error", error.what()}});
  }
}

void Cache::put_pod(const devices::Pod& pod, std::optional<devices::Allocation> allocation) {
  const std::scoped_lock lock(mutex_);
  pods_.put(pod, now().unix_time, std::move(allocation));
}

void Cache::put_quota(const Field& object) {
  auto fresh = admission::read_quota(object, *state_.config);
  const std::scoped_lock lock(mutex_);
  auto& quotas = state_.tenants[object["metadata"]["namespace"].scalar()].quotas;
  const auto place = std::ranges::lower_bound(quotas, fresh.name, {}, &quota::Quota::name);
  if (place != quotas.end() && place->name == fresh.name) {
    *place = std::move(fresh);
  } else {
    quotas.insert(place, std::move(fresh));
  }
}

void Cache::put_node(const Field& object) {
  auto facts = admission::read_node(object);
  devices::Node node;
  node.name = facts.name;
  try {
    node = read_cards(std::move(facts), state_.config->catalog);
    unreadable_nodes_.erase(node.name);
  } catch (const std::runtime_error& error) {
    // Said once, not at every heartbeat.
    if (std::exchange(unreadable_nodes_[node.name], error.what()) != error.what()) {
      ++counts_.unreadable;
      options_.log.warn("node skipped", {{"name", node.name}, {"error", error.what()}});
    }
  }
  store_node(std::move(node));
}

void Cache::store_node(devices::Node node) {
  const auto* old = state_.inventory.find(node.name);
  if (node.offers.empty() && old != nullptr && options_.linger > quota::Duration::zero()) {
    lingering_.try_emplace(node.name, now().steady + options_.linger);
    node = *old;
    node.presence = Presence::lingering;
  } else {
    lingering_.erase(node.name);
  }
  const std::scoped_lock lock(mutex_);
  note_inventory(state_.inventory.put(std::move(node)));
}

void Cache::note_inventory(bool changed) {
  if (!changed) return;
  prices_are_stale_ = true;
  ++counts_.inventory_changes;
}

void Cache::erase(Kind kind, const Field& object) { erase_key(kind, key_of(kind, object)); }

void Cache::erase_key(Kind kind, const std::string& key) {
  const std::scoped_lock lock(mutex_);
  if (kind == Kind::node) {
    note_inventory(state_.inventory.erase(key));
    lingering_.erase(key);
    unreadable_nodes_.erase(key);
    return;
  }
  if (info(kind).optional) {
    state_.queues.erase({queue_kind(kind), key});
    return;
  }
  const auto slash = key.find('/');
  const auto found = state_.tenants.find(key.substr(0, slash));
  if (found == state_.tenants.end()) return;
  auto& tenant = found->second;
  if (kind == Kind::pod) {
    pods_.erase(key);
  } else if (kind == Kind::quota) {
    std::erase_if(tenant.quotas, [&](const quota::Quota& quota) { return quota.name == key.substr(slash + 1); });
  } else {
    tenant.labels = tenant.annotations = {};
  }
  if (tenant.labels.empty() && tenant.quotas.empty() && tenant.pods.pods().empty()) state_.tenants.erase(found);
}

std::vector<std::string> Cache::keys(Kind kind) const {
  if (kind == Kind::pod) return pods_.keys();
  std::vector<std::string> keys;
  if (kind == Kind::node) {
    for (const auto& [name, node] : state_.inventory.nodes()) {
      if (node.presence != Presence::pool) keys.push_back(name);
    }
  } else if (info(kind).optional) {
    for (const auto& [id, queue] : state_.queues) {
      if (id.first == queue_kind(kind)) keys.push_back(id.second);
    }
  } else {
    for (const auto& [name, tenant] : state_.tenants) {
      if (kind == Kind::name_space) keys.push_back(name);
      if (kind != Kind::quota) continue;
      for (const auto& quota : tenant.quotas) keys.push_back(name + "/" + quota.name);
    }
  }
  return keys;
}

void Cache::begin_list(Kind kind) {
  auto known = keys(kind);
  unconfirmed_[kind] = {std::make_move_iterator(known.begin()), std::make_move_iterator(known.end())};
}

void Cache::end_list(Kind kind) {
  for (const auto& key : unconfirmed_[kind]) erase_key(kind, key);
  unconfirmed_.erase(kind);
}

void Cache::catch_up() {
  const auto time = now();
  const std::scoped_lock lock(mutex_);
  std::erase_if(lingering_, [&](const auto& entry) {
    if (entry.second > time.steady) return false;
    note_inventory(state_.inventory.erase(entry.first));
    return true;
  });
  if (std::exchange(prices_are_stale_, false)) pods_.reprice();
  pods_.release_terminated(time.unix_time);
}

quota::Verdict Cache::admit(const std::string& name_space, const quota::ReservationRequest& reservation) {
  const std::scoped_lock lock(mutex_);
  const auto& tenant = state_.tenant(name_space);
  auto verdict = weigh(reservation, tenant.quotas, tenant.pods);
  const auto* same_name = tenant.pods.find(reservation.consumer.name);
  const bool adds = !reservation.dry_run && (same_name == nullptr || same_name->consumer != reservation.consumer);
  if (adds && (reservation.forced || verdict.kind == quota::Verdict::Kind::admitted)) {
    state_.tenants[name_space].pods.put({reservation.consumer});
  }
  return verdict;
}

}  // namespace gpugate::cluster
