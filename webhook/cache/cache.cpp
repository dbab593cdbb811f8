#include "webhook/cache/cache.hpp"

namespace gpugate::cache {

Now system_now() {
  return {std::chrono::steady_clock::now(), std::chrono::system_clock::to_time_t(std::chrono::system_clock::now())};
}

Cache::Cache(const config::Config& config, Options options)
    : config_(&config), options_(std::move(options)), state_(std::in_place, config, options_.linger, options_.log) {
  state_.write([this](ClusterState& state) {
    state.trusts_applied_budgets = options_.trusts_applied_budgets;
    for (const auto* store : state.stores()) kinds_.push_back(&store->kind());
  });
}

const api::Kind* Cache::kind_of(const Field& object) const {
  const auto group = api::group_of(object["apiVersion"].text());
  const auto name = object["kind"].text();
  const auto found = std::ranges::find_if(kinds_, [&](const api::Kind* kind) {
    return kind->is(group, name) &&
           (kind->only_name.empty() || (object["metadata"]["name"].scalar() == kind->only_name &&
                                        object["metadata"]["namespace"].scalar() == kind->only_namespace));
  });
  return found != kinds_.end() ? *found : nullptr;
}

std::uint64_t Cache::times_skipped() const {
  return times_skipped_ + read([](const ClusterState& state) { return state.nodes.times_skipped(); });
}

void Cache::change(const api::Kind& kind, const std::function<void(Store&)>& action) {
  state_.write([&](ClusterState& state) {
    for (auto* store : state.stores()) {
      if (store->kind() == kind) action(*store);
    }
  });
}

void Cache::put(const api::Kind& kind, const Field& object) {
  change(kind, [&](Store& store) {
    if (auto* keys = lookup(not_listed_again_, &kind)) keys->erase(store.key_for(object));
    store.put(object, now());
  });
}

void Cache::put_or_skip(const api::Kind& kind, const Field& object) {
  try {
    put(kind, object);
  } catch (const FieldError& error) {
    ++times_skipped_;
    const auto name = object["metadata"]["name"].scalar();
    const auto key = kind.namespaced ? key_of(object["metadata"]["namespace"].scalar(), name) : name;
    options_.log.warn("object skipped", {{"kind", kind.name}, {"name", key}, {"error", error.what()}});
  }
}

void Cache::put_pod(const api::Pod& pod, std::optional<devices::Allocation> allocation) {
  state_.write([&](ClusterState& state) { state.pods.put(pod, now(), std::move(allocation)); });
}

void Cache::assume_namespace(const std::string& name) {
  state_.write([&](ClusterState& state) {
    if (state.namespaces.find(name) == nullptr) state.namespaces.put(api::assumed_namespace(name));
  });
}

void Cache::erase(const api::Kind& kind, const Field& object) {
  change(kind, [&](Store& store) { store.erase(store.key_for(object)); });
}

void Cache::begin_list(const api::Kind& kind) {
  std::vector<std::string> keys;
  change(kind, [&](const Store& store) { keys = store.keys(); });
  not_listed_again_[&kind] = {std::make_move_iterator(keys.begin()), std::make_move_iterator(keys.end())};
}

void Cache::end_list(const api::Kind& kind) {
  for (const auto& key : not_listed_again_[&kind]) change(kind, [&](Store& store) { store.erase(key); });
  not_listed_again_.erase(&kind);
}

void Cache::catch_up() {
  state_.write([time = now()](ClusterState& state) {
    for (auto* store : state.stores()) store->catch_up(time);
  });
}

quota::Verdict Cache::admit(const std::string& name_space, const quota::ReservationRequest& request) {
  return state_.write([&](ClusterState& state) {
    const auto& pods = state.pods.in(name_space);
    auto verdict = weigh(request, name_space, state.accounts_of(name_space));
    const auto* same_name = pods.find(request.consumer.name);
    const bool adds = !request.dry_run && (same_name == nullptr || same_name->consumer != request.consumer);
    if (adds && (request.forced || verdict.kind == quota::Verdict::Kind::admitted)) {
      state.pods.assume(name_space, request.consumer);
    }
    return verdict;
  });
}

}  // namespace gpugate::cache
