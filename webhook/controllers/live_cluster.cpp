#include "webhook/controllers/live_cluster.hpp"

#include <fmt/format.h>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/use_awaitable.hpp>

#include "quota/ledger/format.hpp"
#include "webhook/controllers/quota_status.hpp"

namespace gpugate::controllers {

using std::chrono::milliseconds;

LiveCluster::LiveCluster(const Executor& executor, kube::Client& client, cache::Cache& cache,
                         const std::string& own_namespace, const Log& log)
    : cache_(&cache), context_{executor, &client, &cache, nullptr, own_namespace, log, &counts_} {
  for (const auto* kind : cache.kinds()) {
    const auto& watch = watches_.emplace_back(
        kind->resource(), kube::collection_of(*kind),
        kube::Sink{[&cache, kind](const Field& object) { cache.put_or_skip(*kind, object); },
                   [&cache, kind](const Field& object) { cache.erase(*kind, object); },
                   [&cache, kind] { cache.begin_list(*kind); }, [&cache, kind] { cache.end_list(*kind); }});
    if (*kind == api::pod_kind()) context_.pod_watch = &watch;
  }
  watch_ledgers();
}

void LiveCluster::watch_ledgers() {
  const auto reconciler_of = [this](const Field& config_map) -> LedgerReconciler* {
    const auto name_space = config_map["metadata"]["labels"][quota::ledger_label].string();
    return config_map["metadata"]["name"].text() == quota::ledger_name(name_space) ? &reconciler(name_space) : nullptr;
  };
  kube::Sink sink{[reconciler_of](const Field& object) {
                    if (auto* found = reconciler_of(object)) found->changed(quota::decode_ledger(object));
                  },
                  [reconciler_of](const Field& object) {
                    if (auto* found = reconciler_of(object)) found->forget();
                  },
                  [this] {
                    for (auto& entry : reconcilers_) entry.second.forget();
                  }};
  kube::Collection ledgers{kube::path_of("v1", "configmaps", context_.own_namespace),
                           {{"labelSelector", std::string(quota::ledger_label)}},
                           quota::ledger_filter()};
  watches_.emplace_back("configmaps", std::move(ledgers), std::move(sink));
}

LedgerReconciler& LiveCluster::reconciler(const std::string& name_space) {
  return reconcilers_.try_emplace(name_space, context_, name_space).first->second;
}

Task<> LiveCluster::await_first_lists(const kube::Watch* except) const {
  const auto is_pending = [except](const kube::Watch& watch) { return &watch != except && !watch.synced(); };
  while (std::ranges::any_of(watches_, is_pending)) co_await pause(milliseconds(5));
}

Task<> LiveCluster::run() {
  // Pods come last, since they are priced from the nodes.
  for (const bool pods : {false, true}) {
    for (auto& watch : watches_) {
      if ((&watch == context_.pod_watch) == pods) spawn(context_.executor, watch.run(*context_.client, context_.log));
    }
    co_await await_first_lists(pods ? nullptr : context_.pod_watch);
  }
  cache_->catch_up();
  ready_ = true;
  context_.log.info("lists complete");
  spawn(context_.executor, publish_quota_status(*context_.client, *cache_, context_.log));
  for (;;) {
    co_await pause(jittered(milliseconds(400)));
    cache_->catch_up();
    tidy_ledgers();
  }
}

void LiveCluster::tidy_ledgers() {
  std::erase_if(reconcilers_, [](const auto& entry) { return entry.second.is_needless(); });
  std::uint64_t reservations = 0;
  for (auto& [name_space, ledger] : reconcilers_) {
    ledger.tidy();
    reservations += ledger.reservations();
  }
  counts_.reservations = reservations;
}

Task<std::vector<quota::Quota>> LiveCluster::current_quotas(std::string name_space) {
  return asio::co_spawn(context_.executor, list_quotas(std::move(name_space)), asio::use_awaitable);
}

Task<std::vector<quota::Quota>> LiveCluster::list_quotas(std::string name_space) const {
  kube::Request request{"GET", kube::path_of(api::resource_quota_kind(), name_space)};
  request.timeout = std::chrono::seconds(1);
  const auto response = co_await context_.client->send(request);
  std::vector<quota::Quota> quotas;
  try {
    const auto list = kube::parse_response(response);
    for (const auto& item : Field(list)["items"].items()) quotas.push_back(quota::read_quota(item, {}));
  } catch (const std::runtime_error& error) {
    context_.log.warn("quotas not read", {{"namespace", name_space}, {"error", error.what()}});
  }
  co_return quotas;
}

Task<quota::Verdict> LiveCluster::reserve(std::string name_space, quota::ReservationRequest request,
                                          SteadyClock::time_point deadline) {
  return asio::co_spawn(context_.executor, reserve_here(std::move(name_space), std::move(request), deadline),
                        asio::use_awaitable);
}

Task<quota::Verdict> LiveCluster::reserve_here(std::string name_space, quota::ReservationRequest request,
                                               SteadyClock::time_point deadline) {
  auto task = reconciler(name_space).reserve(std::move(request), deadline);
  co_return co_await std::move(task);
}

}  // namespace gpugate::controllers
