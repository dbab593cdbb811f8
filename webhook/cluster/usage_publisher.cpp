#include "webhook/cluster/usage_publisher.hpp"

#include <fmt/format.h>

#include <boost/json/object.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

namespace gpugate::cluster {
namespace {

/// Native quota admission writes the same status, and too many writes would make it lose its own races.
constexpr std::chrono::milliseconds interval(700);
constexpr std::chrono::seconds after_error(5);

/// The API server rewrites 1000 as 1k.
bool same_amount(std::string_view a, std::string_view b) {
  const auto first = devices::parse_quantity(a);
  const auto second = devices::parse_quantity(b);
  return first && second && first->value == second->value;
}

std::vector<kube::Request> due_patches(const admission::World& world) {
  std::vector<kube::Request> patches;
  for (const auto& [name_space, tenant] : world.tenants) {
    for (const auto& quota : tenant.quotas) {
      json::object used;
      for (const auto& limit : quota.limits) {
        const auto shown = limit.shown(tenant.book.used(quota, limit));
        if (!same_amount(shown, quota.used.value(limit.key))) used[limit.key] = shown;
      }
      if (used.empty()) continue;
      // With the version, a replica that lags cannot overwrite what one ahead of it wrote.
      json::object patch;
      patch["metadata"].emplace_object()["resourceVersion"] = quota.version;
      patch["status"].emplace_object()["used"] = std::move(used);
      patches.push_back({"PATCH",
                         fmt::format("{}/{}/status", info(Kind::quota).path(name_space), kube::url_encode(quota.name)),
                         json::serialize(patch), "application/merge-patch+json"});
    }
  }
  return patches;
}

}  // namespace

Task<> publish_usage(kube::Client& client, const View& view, Log log) {
  for (;;) {
    std::string trouble;
    const auto patches = due_patches(view.world());
    for (const auto& patch : patches) {
      const auto response = co_await client.send(patch);
      if (!response.ok() && response.status != 409 && response.status != 404) trouble = response.trouble();
      if (response.status == 0 || response.status == 429) break;
    }
    if (!trouble.empty()) log.warn("usage not published", {{"error", trouble}});
    const auto rest = trouble.empty() ? jittered(interval) : jittered(after_error);
    co_await pause(rest);
  }
}

}  // namespace gpugate::cluster
