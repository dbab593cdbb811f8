#include "webhook/controllers/ledger_reconciler.hpp"

#include <fmt/format.h>

#include "api/metadata.hpp"
#include "kube/url.hpp"
#include "quota/ledger/format.hpp"

namespace gpugate::controllers {
namespace {

using cache::ClusterState;
using quota::Verdict;
using std::chrono::milliseconds;
using std::chrono::seconds;

constexpr milliseconds after_conflict(8);
constexpr milliseconds after_error(250);
constexpr milliseconds while_owners_wait(10);
constexpr milliseconds longest_turn(50);

/// A review is waiting for it, so it must fail in time to be tried again.
kube::Request quick(kube::Request request) {
  request.timeout = seconds(5);
  return request;
}

}  // namespace

LedgerReconciler::LedgerReconciler(const LedgerContext& context, std::string key)
    : context_(&context),
      key_(std::move(key)),
      protocol_(quota::ledger_name(key_), context.cache->config().ledger),
      news_(context.executor) {}

std::string LedgerReconciler::path() const {
  return kube::path_of("v1", "configmaps", context_->own_namespace, quota::ledger_name(key_));
}

Task<Verdict> LedgerReconciler::reserve(quota::ReservationRequest request, SteadyClock::time_point deadline) {
  const auto ticket = protocol_.submit(std::move(request));
  auto& caller = *(callers_[ticket] = std::make_unique<Caller>(context_->executor));
  start();
  co_await caller.answered.wait_until(deadline);
  auto verdict = std::move(caller.verdict);
  callers_.erase(ticket);
  if (verdict) co_return std::move(*verdict);
  protocol_.withdraw(ticket);
  Verdict late;
  late.kind = Verdict::Kind::unavailable;
  late.error = "the ledger could not be written in time" + (last_error_.empty() ? "" : ": " + last_error_);
  co_return late;
}

quota::Versions LedgerReconciler::versions() const {
  return {context_->pod_watch->position(), context_->namespace_watch->position()};
}

quota::Watched LedgerReconciler::watched(const ClusterState& state) const {
  return {state.account_for_ledger(key_), state.pods.ended(), versions(), context_->cache->now().steady};
}

bool LedgerReconciler::looks_full(const quota::ReservationRequest& request) const {
  return context_->cache->read(
      [&](const ClusterState& state) { return protocol_.looks_full(request, watched(state)); });
}

Task<> LedgerReconciler::undo(std::string review, SteadyClock::time_point deadline) {
  ++context_->counts->undone;
  protocol_.undo(review);
  ++undoers_;
  start();
  while (protocol_.is_undoing(review) && SteadyClock::now() < deadline) co_await pause(milliseconds(2));
  --undoers_;
}

void LedgerReconciler::answer(Protocol::Ticket ticket, Verdict verdict) {
  const auto* caller = lookup(callers_, ticket);
  if (caller == nullptr || (*caller)->verdict) return;
  protocol_.withdraw(ticket);
  (*caller)->verdict = std::move(verdict);
  (*caller)->answered.raise();
}

bool LedgerReconciler::has_unanswered() const {
  return std::ranges::any_of(callers_, [](const auto& entry) { return !entry.second->verdict; }) ||
         (protocol_.has_undoing() && last_error_.empty());
}

void LedgerReconciler::changed(quota::StoredLedger stored) {
  protocol_.ledger_changed(std::move(stored));
  news_.raise();
}

bool LedgerReconciler::is_needless() const {
  const auto& stored = protocol_.stored();
  return !working_ && callers_.empty() && undoers_ == 0 && stored &&
         stored->state == quota::StoredLedger::State::missing;
}

std::size_t LedgerReconciler::reservations() const {
  const auto& stored = protocol_.stored();
  return stored ? stored->ledger.reservations.size() : 0;
}

void LedgerReconciler::tidy() {
  const auto is_due = [this](const ClusterState& state) {
    return protocol_.needs_tidying(state.account_for_ledger(key_).quotas);
  };
  if (SteadyClock::now() >= rest_until_ && context_->cache->read(is_due)) start();
}

void LedgerReconciler::start() {
  if (!std::exchange(working_, true)) spawn(context_->executor, work());
}

Task<> LedgerReconciler::work() {
  do {
    SteadyClock::duration rest{};
    try {
      co_await run_round();
      last_error_.clear();
    } catch (const std::runtime_error& error) {
      rest = take_failure(error);
    }
    if (rest > SteadyClock::duration::zero()) co_await pause(rest);
  } while (has_unanswered());
  working_ = false;
}

Task<> LedgerReconciler::run_round() {
  const auto next_step = [this](const ClusterState& state) { return protocol_.next(watched(state)); };
  for (bool ended = false; !ended;) {
    auto step = context_->cache->read(next_step);
    ended = std::holds_alternative<Protocol::EndRound>(step);
    auto task = std::visit([this](auto& chosen) { return carry_out(std::move(chosen)); }, step);
    co_await std::move(task);
  }
}

SteadyClock::duration LedgerReconciler::take_failure(const std::runtime_error& error) {
  protocol_.step_failed();
  ++context_->counts->errors;
  if (std::exchange(last_error_, error.what()) != error.what()) {
    context_->log.error("ledger unavailable", {{"namespace", key_}, {"error", last_error_}});
  }
  rest_until_ = SteadyClock::now() + seconds(2);
  const auto* refusal = dynamic_cast<const kube::ApiError*>(&error);
  if (refusal != nullptr && (refusal->status() == 0 || refusal->status() == 429 || refusal->status() >= 500)) {
    return std::max<SteadyClock::duration>(jittered(after_error), refusal->retry_after());
  }
  for (const auto& entry : callers_) answer(entry.first, {Verdict::Kind::unavailable, {}, last_error_});
  return {};
}

Task<> LedgerReconciler::carry_out(Protocol::ReadLedger /*step*/) {
  const auto request = quick({"GET", path()});
  const auto response = co_await context_->client->send(request);
  if (response.status == 404) {
    protocol_.ledger_read({});
    co_return;
  }
  const auto config_map = kube::parse_response(response);
  protocol_.ledger_read(quota::decode_ledger(Field(config_map)));
}

/// A watch is usually only moments behind the mark, and waiting for it costs less than a list.
Task<> LedgerReconciler::carry_out(Protocol::AwaitWatch /*step*/) {
  if (SteadyClock::now() < watch_is_late_until_) co_return;
  const auto is_behind = [this] { return protocol_.is_behind(versions()); };
  const auto deadline = SteadyClock::now() + milliseconds(300);
  while (is_behind() && SteadyClock::now() < deadline) co_await pause(milliseconds(3));
  if (is_behind()) watch_is_late_until_ = SteadyClock::now() + seconds(2);
}

std::optional<quota::LivePod> LedgerReconciler::live_pod(const Field& object) const {
  const auto& cache = *context_->cache;
  return cache.read([&](const ClusterState& state) { return state.pods.live_pod(object, cache.now()); });
}

Task<> LedgerReconciler::carry_out(Protocol::GetPod step) {
  const std::string name_space(is_of_budget() ? cache::namespace_in(step.name) : key_);
  const std::string name(is_of_budget() ? cache::name_in(step.name) : step.name);
  std::optional<quota::LivePod> found;
  // No pod has a name that needs escaping, and the API server would take it for another path.
  if (kube::url_encode(name_space + name) == name_space + name) {
    const auto& pods = api::pod_kind();
    const auto request = quick({"GET", kube::path_of(pods, name_space, name)});
    const auto response = co_await context_->client->send(request);
    if (response.status != 404) {
      const auto object = kube::parse_response(response, pods.filter);
      found = live_pod(Field(object, pods.filter));
    }
  }
  protocol_.pod_read(found);
}

Task<std::uint64_t> LedgerReconciler::list_pods(std::string name_space, quota::UsageIndex& pods) {
  const kube::ObjectHandler add = [&](const Field& object) {
    auto live = live_pod(object);
    if (live && is_of_budget()) live->consumer.name = quota::qualified_name(name_space, live->consumer.name);
    if (live) pods.put(std::move(*live));
  };
  const auto collection = kube::collection_of(api::pod_kind(), name_space);
  co_return co_await kube::list(*context_->client, collection, add);
}

Task<> LedgerReconciler::carry_out(Protocol::ListPods /*step*/) {
  ++context_->counts->lists;
  quota::UsageIndex pods;
  std::uint64_t version = 0;
  std::uint64_t newest_namespace = 0;
  if (is_of_budget()) {
    const auto selector = context_->cache->read([this](const ClusterState& state) {
      const auto* budget = state.budget_for_ledger(key_);
      return budget != nullptr ? budget->namespace_selector : std::vector<api::Requirement>();
    });
    std::vector<std::string> members;
    const kube::ObjectHandler add = [&](const Field& object) {
      auto name_space = api::read_namespace(object);
      // A replica that does not know the budget can only start a damaged ledger afresh, and then counts every
      // namespace.
      if (!selects(selector, name_space.labels)) return;
      newest_namespace = std::max(newest_namespace, name_space.version);
      members.push_back(std::move(name_space.name));
    };
    const auto namespaces = kube::collection_of(api::namespace_kind());
    version = co_await kube::list(*context_->client, namespaces, add);
    for (const auto& member : members) co_await list_pods(member, pods);
  } else {
    version = co_await list_pods(key_, pods);
  }
  if (const auto& stored = protocol_.stored(); stored && stored->state == quota::StoredLedger::State::damaged) {
    context_->log.error("ledger damaged; starting it afresh", {{"namespace", key_}});
  }
  protocol_.pods_listed(std::move(pods), version, newest_namespace);
}

/// This is the one place where reservations are written.
Task<> LedgerReconciler::carry_out(Protocol::WriteLedger step) {
  const bool creates = step.version == 0;
  const auto request =
      quick({creates ? "POST" : "PUT", creates ? kube::path_of("v1", "configmaps", context_->own_namespace) : path(),
             quota::encode_ledger(step.ledger, key_, step.version)});
  context_->counts->written_bytes += request.body.size();
  const auto started = SteadyClock::now();
  const auto response = co_await context_->client->send(request);
  write_time_ = SteadyClock::now() - started;
  // To a create, 404 means that gpugate's own namespace is missing.
  if (response.status == 409 || (response.status == 404 && !creates)) {
    ++context_->counts->conflicts;
    protocol_.write_conflicted();
    co_return;
  }
  const FieldFilter version_only{"", {api::metadata_filter()}};
  const auto written = kube::parse_response(response, version_only);
  ++context_->counts->writes;
  protocol_.ledger_written(api::read_version(Field(written, version_only)));
}

Task<> LedgerReconciler::carry_out(Protocol::DeleteLedger step) {
  const kube::Request request{"DELETE", path(),
                              fmt::format(R"({{"preconditions":{{"resourceVersion":"{}"}}}})", step.version)};
  const auto response = co_await context_->client->send(request);
  if (!response.ok() && response.status != 409 && response.status != 404) throw kube::ApiError(response);
}

Task<> LedgerReconciler::carry_out(Protocol::EndRound end) {
  for (auto& [ticket, verdict] : end.answers) answer(ticket, std::move(verdict));
  if (end.write == Protocol::EndRound::Write::conflicted) {
    co_await pause(jittered(after_conflict));
  } else if (end.some_must_wait) {
    // A round costs more as the ledger grows, and other namespaces share this thread.
    co_await pause(while_owners_wait + milliseconds(reservations() / 8));
  } else if (end.write == Protocol::EndRound::Write::stored && end.answers.size() > 1) {
    co_await give_way(end.has_rival);
  }
}

/// Under a burst, a rest lets the next write carry more. It starts when the rival has had its turn, since two writes
/// in flight mean a conflict.
Task<> LedgerReconciler::give_way(bool has_rival) {
  const auto turn = std::min<SteadyClock::duration>(write_time_, longest_turn);
  const auto deadline = SteadyClock::now() + after_conflict + (5 * turn);
  while (has_rival && protocol_.wrote_last() && SteadyClock::now() < deadline) co_await news_.wait_until(deadline);
  co_await pause(has_rival ? turn / 2 : turn);
}

}  // namespace gpugate::controllers
