#include "webhook/controllers/quota_status.hpp"

#include <fmt/format.h>

#include <boost/json/object.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include "kube/url.hpp"

namespace gpugate::controllers {
namespace {

/// Native quota admission writes the same status, and too many writes would make it lose its own races.
constexpr std::chrono::milliseconds interval(700);
constexpr std::chrono::seconds after_failure(5);
constexpr std::chrono::seconds before_repeating(5);

/// The API server rewrites 1000 as 1k.
bool same_amount(std::string_view a, std::string_view b) {
  const auto first = api::parse_quantity(a);
  const auto second = api::parse_quantity(b);
  return first && second && first->value == second->value;
}

struct Update {
  std::string path;
  std::string version;
  json::object used;
  bool fills_a_gap = false;
};

std::vector<Update> due_updates(const cache::ClusterState& state) {
  std::vector<Update> updates;
  for (const auto& name_space : state.quotas.namespaces()) {
    for (const auto& quota : state.quotas.in(name_space)) {
      Update update;
      for (const auto& limit : quota.limits) {
        const auto shown = limit.shown(state.pods.in(name_space).used(quota, limit));
        if (!same_amount(shown, quota.used.value(limit.key))) update.used[limit.key] = shown;
        update.fills_a_gap |= !quota.used.contains(limit.key);
      }
      if (update.used.empty()) continue;
      update.path = kube::path_of(api::resource_quota_kind(), name_space, quota.name) + "/status";
      update.version = quota.version;
      updates.push_back(std::move(update));
    }
  }
  return updates;
}

/// With the version, a replica that lags cannot overwrite what one ahead of it wrote.
kube::Request patch_for(const Update& update) {
  json::object patch;
  patch["metadata"].emplace_object()["resourceVersion"] = update.version;
  patch["status"].emplace_object()["used"] = update.used;
  return {"PATCH", update.path, json::serialize(patch), "application/merge-patch+json"};
}

}  // namespace

Task<> publish_quota_status(kube::Client& client, const cache::Cache& cache, Log log) {
  // Replicas that have known different nodes can disagree for a long time. They must not fight over it.
  ByName<std::pair<json::object, SteadyClock::time_point>> said;
  for (;;) {
    std::erase_if(said, [](const auto& entry) { return SteadyClock::now() - entry.second.second > before_repeating; });
    std::string last_error;
    const auto updates = cache.read(due_updates);
    for (const auto& update : updates) {
      const auto* last = lookup(said, update.path);
      if (last != nullptr && last->first == update.used && !update.fills_a_gap) continue;
      const auto patch = patch_for(update);
      const auto response = co_await client.send(patch);
      if (response.ok()) said[update.path] = {update.used, SteadyClock::now()};
      if (!response.ok() && response.status != 409 && response.status != 404) last_error = response.error();
      if (response.status == 0 || response.status == 429) break;
    }
    if (!last_error.empty()) log.warn("usage not published", {{"error", last_error}});
    const auto rest = last_error.empty() ? jittered(interval) : jittered(after_failure);
    co_await pause(rest);
  }
}

}  // namespace gpugate::controllers
