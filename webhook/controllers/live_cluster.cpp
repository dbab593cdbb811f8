#include "webhook/controllers/live_cluster.hpp"

#include <fmt/format.h>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/use_awaitable.hpp>

#include "api/metadata.hpp"
#include "quota/ledger/format.hpp"
#include "quota/ledger/transaction.hpp"
#include "webhook/controllers/budget_status.hpp"
#include "webhook/controllers/quota_status.hpp"

namespace gpugate::controllers {

using std::chrono::milliseconds;

LiveCluster::LiveCluster(const Executor& executor, kube::Client& client, cache::Cache& cache,
                         const std::string& own_namespace, const Log& log)
    : cache_(&cache), context_{executor, &client, &cache, nullptr, nullptr, own_namespace, log, &counts_} {
  for (const auto* kind : cache.kinds()) {
    const auto& watch = watches_.emplace_back(
        kind->resource(), kube::collection_of(*kind),
        kube::Sink{[&cache, kind](const Field& object) { cache.put_or_skip(*kind, object); },
                   [&cache, kind](const Field& object) { cache.erase(*kind, object); },
                   [&cache, kind] { cache.begin_list(*kind); }, [&cache, kind] { cache.end_list(*kind); }});
    if (*kind == api::pod_kind()) context_.pod_watch = &watch;
    if (*kind == api::namespace_kind()) context_.namespace_watch = &watch;
  }
  watch_ledgers();
}

void LiveCluster::watch_ledgers() {
  const auto reconciler_of = [this](const Field& config_map) -> LedgerReconciler* {
    const auto key = config_map["metadata"]["labels"][quota::ledger_label].string();
    return config_map["metadata"]["name"].text() == quota::ledger_name(key) ? &reconciler(key) : nullptr;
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

LedgerReconciler& LiveCluster::reconciler(const std::string& key) {
  return reconcilers_.try_emplace(key, context_, key).first->second;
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
  spawn(context_.executor, publish_budget_status(*context_.client, *cache_, context_.log));
  for (;;) {
    co_await pause(jittered(milliseconds(400)));
    cache_->catch_up();
    tidy_ledgers();
  }
}

void LiveCluster::tidy_ledgers() {
  std::erase_if(reconcilers_, [](const auto& entry) { return entry.second.is_needless(); });
  std::uint64_t reservations = 0;
  for (auto& [key, ledger] : reconcilers_) {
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

Task<std::string> LiveCluster::look_up_namespace(std::string name) {
  return asio::co_spawn(context_.executor, get_namespace(std::move(name)), asio::use_awaitable);
}

Task<std::string> LiveCluster::get_namespace(std::string name) const {
  // No namespace has a name that needs escaping.
  if (kube::url_encode(name) != name) co_return "";
  const auto& kind = api::namespace_kind();
  kube::Request request{"GET", kube::path_of(kind, "", name)};
  request.timeout = std::chrono::seconds(2);
  const auto response = co_await context_.client->send(request);
  if (response.status == 404) co_return "";
  try {
    const auto document = kube::parse_response(response, kind.filter);
    const Field object(document, kind.filter);
    // If the watch has passed it meanwhile, the cache knows better.
    if (api::read_version(object) > context_.namespace_watch->position()) cache_->put(kind, object);
  } catch (const std::runtime_error& error) {
    co_return fmt::format("namespace {} could not be read: {}", name, error.what());
  }
  co_return "";
}

Task<quota::Verdict> LiveCluster::reserve(std::string name_space, std::string review, quota::ReservationRequest request,
                                          SteadyClock::time_point deadline) {
  return asio::co_spawn(context_.executor,
                        reserve_here(std::move(name_space), std::move(review), std::move(request), deadline),
                        asio::use_awaitable);
}

Task<quota::Verdict> LiveCluster::reserve_here(std::string name_space, std::string review,
                                               quota::ReservationRequest request, SteadyClock::time_point deadline) {
  const auto begin = [&](const cache::ClusterState& state) {
    return quota::Transaction(request, {name_space, state.namespace_named(name_space).version, review},
                              state.accounts_of(name_space));
  };
  auto transaction = cache_->read(begin);
  transaction.try_first([this](const auto& part) { return reconciler(part.ledger).looks_full(part.request); });
  while (const auto* part = transaction.next()) {
    auto verdict = reconciler(part->ledger).reserve(part->request, deadline);
    transaction.answered(co_await std::move(verdict));
  }
  // Before the answer, so that the sender's next pod finds the room.
  for (const auto& part : transaction.to_undo()) {
    auto undoing = reconciler(part.ledger).undo(part.request.consumer.review, deadline);
    co_await std::move(undoing);
  }
  co_return transaction.verdict();
}

}  // namespace gpugate::controllers
