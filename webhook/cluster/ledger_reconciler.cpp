#include "webhook/cluster/ledger_reconciler.hpp"

#include <fmt/format.h>

#include "webhook/admission/filters.hpp"
#include "webhook/admission/objects.hpp"

namespace gpugate::cluster {
namespace {

using quota::Verdict;
using std::chrono::milliseconds;
using std::chrono::seconds;
using State = StoredLedger::State;

constexpr seconds request_timeout(5);
constexpr milliseconds after_conflict(8);
constexpr milliseconds after_error(250);
constexpr milliseconds while_owners_wait(10);
constexpr milliseconds longest_turn(50);
constexpr std::size_t most_lookups_in_a_round = 32;

bool lost_the_race(const kube::Response& response) { return response.status == 409 || response.status == 404; }

}  // namespace

LedgerReconciler::LedgerReconciler(const LedgerContext& context, std::string name_space)
    : context_(&context),
      name_space_(std::move(name_space)),
      news_(context.executor),
      tracker_(context.cache->state().config->ledger) {}

std::string LedgerReconciler::collection_path() const {
  return fmt::format("/api/v1/namespaces/{}/configmaps", kube::url_encode(context_->own_namespace));
}

std::string LedgerReconciler::path() const {
  return collection_path() + "/" + kube::url_encode(ledger_name(name_space_));
}

Task<Verdict> LedgerReconciler::reserve(quota::ReservationRequest reservation, SteadyClock::time_point deadline) {
  const auto ticket = std::make_shared<Ticket>(std::move(reservation), context_->executor);
  queue_.push_back(ticket);
  start();
  ++callers_;
  co_await ticket->answered.wait_until(deadline);
  --callers_;
  if (auto verdict = std::move(ticket->verdict)) co_return std::move(*verdict);
  // A write that still lands leaves a reservation, which expires.
  std::erase(queue_, ticket);
  Verdict late;
  late.kind = Verdict::Kind::unavailable;
  late.error = "the ledger could not be written in time" + (last_error_.empty() ? "" : ": " + last_error_);
  co_return late;
}

void LedgerReconciler::changed(StoredLedger stored) {
  if (stored_ && stored.version <= stored_->version) return;
  stored_ = std::move(stored);
  news_.raise();
}

bool LedgerReconciler::is_needless() const {
  return !working_ && callers_ == 0 && stored_ && stored_->state == State::missing;
}

void LedgerReconciler::tend() {
  if (SteadyClock::now() < rest_until_ || (stored_ && stored_->state == State::newer)) return;
  if (!stored_ || reservations() > 0 || (stored_->state != State::missing && !tenant().has_gpu_limit())) start();
}

void LedgerReconciler::start() {
  if (!std::exchange(working_, true)) spawn(context_->executor, work());
}

Task<> LedgerReconciler::work() {
  for (bool first = true; first || !queue_.empty(); first = false) {
    SteadyClock::duration rest{};
    try {
      rest = co_await round();
      last_error_.clear();
    } catch (const std::runtime_error& error) {
      ++context_->counts->errors;
      if (std::exchange(last_error_, error.what()) != last_error_) {
        context_->log.error("ledger unavailable", {{"namespace", name_space_}, {"error", last_error_}});
      }
      // A write may have landed although its answer was lost.
      forget();
      const auto* api = dynamic_cast<const kube::ApiError*>(&error);
      const bool may_pass = api != nullptr && (api->status() == 0 || api->status() == 429 || api->status() >= 500);
      if (!may_pass) give_up(last_error_);
      rest = may_pass ? std::max<SteadyClock::duration>(jittered(after_error), api->retry_after()) : seconds(0);
      rest_until_ = SteadyClock::now() + seconds(2);
    }
    if (rest > SteadyClock::duration::zero()) co_await pause(rest);
  }
  working_ = false;
}

Task<SteadyClock::duration> LedgerReconciler::round() {
  if (!stored_) co_await fetch();
  if (!queue_.empty()) co_await let_watch_catch_up();
  if (!stored_) co_return SteadyClock::duration::zero();
  auto stored = *stored_;
  if (stored.state == State::newer) {
    give_up("a later release of gpugate wrote " + ledger_name(name_space_));
    co_return SteadyClock::duration::zero();
  }
  const Tickets tickets = queue_;
  std::vector<quota::ReservationRequest> requests;
  for (const auto& ticket : tickets) requests.push_back(ticket->reservation);
  const auto before = stored.ledger;
  if (tickets.empty() && stored.version != 0 && before.reservations.empty() && !tenant().has_gpu_limit()) {
    co_await remove(stored.version);
    co_return SteadyClock::duration::zero();
  }

  const auto& cache = *context_->cache;
  tracker_.observe(stored.ledger, tenant().pods, cache.pods().ended_pods(), cache.now().steady);
  co_await look_up(tracker_.due_for_lookup(stored.ledger, requests, cache.now().steady));
  std::optional<quota::UsageIndex> fresh;
  if (needs_fresh_list(stored, requests)) fresh = co_await list_pods(stored);
  const auto& pods = fresh ? *fresh : tenant().pods;
  tracker_.observe(stored.ledger, pods, cache.pods().ended_pods(), cache.now().steady);
  auto decided = tracker_.decide(stored.ledger, pods, tenant().quotas, requests, cache.now().steady);

  const bool changes = stored.state == State::missing ? !decided.ledger.reservations.empty()
                                                      : stored.state == State::damaged || decided.ledger != before;
  const bool has_rival = own_version_ != 0 && stored.version != own_version_;
  const auto started = SteadyClock::now();
  if (changes) {
    const bool written = co_await store(decided.ledger, stored.version);
    if (!written) co_return jittered(after_conflict);
  }
  const auto write_time = SteadyClock::now() - started;
  SteadyClock::duration rest{};
  for (std::size_t i = 0; i < tickets.size(); ++i) {
    if (decided.verdicts[i].kind == Verdict::Kind::waiting) {
      // A round costs more as the ledger grows, and other namespaces share this thread.
      rest = while_owners_wait + milliseconds(before.reservations.size() / 8);
    } else {
      answer(tickets[i], std::move(decided.verdicts[i]));
    }
  }
  if (changes && tickets.size() > 1 && rest == SteadyClock::duration::zero()) co_await give_way(write_time, has_rival);
  co_return rest;
}

/// Under a burst, a rest lets the next write carry more. It starts when the rival has had its turn, since two writes
/// in flight mean a conflict.
Task<> LedgerReconciler::give_way(SteadyClock::duration write_time, bool has_rival) {
  const auto turn = std::min<SteadyClock::duration>(write_time, longest_turn);
  const auto deadline = SteadyClock::now() + after_conflict + (5 * turn);
  while (has_rival && stored_ && stored_->version == own_version_ && SteadyClock::now() < deadline) {
    co_await news_.wait_until(deadline);
  }
  co_await pause(has_rival ? turn / 2 : turn);
}

Task<> LedgerReconciler::fetch() {
  kube::Request request{"GET", path()};
  request.timeout = request_timeout;
  const auto response = co_await context_->client->send(request);
  if (response.status == 404) {
    stored_.emplace();
    co_return;
  }
  const auto config_map = kube::parse_response(response);
  stored_ = decode_ledger(Field(config_map));
}

/// A watch is usually only moments behind the mark, and waiting for it costs less than a list.
Task<> LedgerReconciler::let_watch_catch_up() {
  const auto is_behind = [this] { return stored_ && !stored_->ledger.is_covered_by(context_->pod_watch->position()); };
  if (SteadyClock::now() < watch_is_late_until_) co_return;
  const auto deadline = SteadyClock::now() + milliseconds(300);
  while (is_behind() && SteadyClock::now() < deadline) co_await pause(milliseconds(3));
  if (is_behind()) watch_is_late_until_ = SteadyClock::now() + seconds(2);
}

bool LedgerReconciler::needs_fresh_list(const StoredLedger& stored,
                                        const std::vector<quota::ReservationRequest>& requests) const {
  if (stored.state == State::damaged) return true;
  if (requests.empty()) return false;
  if (stored.state == State::good) return !stored.ledger.is_covered_by(context_->pod_watch->position());
  // With no ledger there is no mark to trust the watch by. That matters only if something is to be reserved.
  const auto trial = tracker_.decide({}, tenant().pods, tenant().quotas, requests, context_->cache->now().steady);
  return !trial.ledger.reservations.empty();
}

Task<quota::UsageIndex> LedgerReconciler::list_pods(StoredLedger& stored) {
  ++context_->counts->lists;
  const auto& cache = *context_->cache;
  quota::UsageIndex pods;
  const kube::Collection collection{info(Kind::pod).path(name_space_), "", admission::object_filter()};
  const kube::ObjectHandler add = [&](const Field& object) {
    const auto pod = admission::read_pod(object, cache.state().config->catalog);
    if (auto live = cache.pods().appraise(pod, cache.now().unix_time)) pods.put(std::move(*live));
  };
  const auto version = co_await kube::list(*context_->client, collection, add);
  if (stored.state == State::damaged)
    context_->log.error("ledger damaged; starting it afresh", {{"namespace", name_space_}});
  // A mark that is ahead of the cluster comes from before a restore.
  if (stored.state != State::good || !stored.ledger.is_covered_by(version)) stored.ledger.mark = pods.newest_version();
  co_return pods;
}

Task<> LedgerReconciler::look_up(std::vector<quota::Consumer> reservations) {
  const auto& cache = *context_->cache;
  reservations.resize(std::min(reservations.size(), most_lookups_in_a_round));
  for (const auto& reservation : reservations) {
    const auto asked = cache.now().steady;
    // No pod has such a name, and the API server would take it for another path.
    if (kube::url_encode(reservation.name) != reservation.name) {
      tracker_.looked_up(reservation, nullptr, asked);
      continue;
    }
    kube::Request request{"GET", info(Kind::pod).path(name_space_) + "/" + kube::url_encode(reservation.name)};
    request.timeout = request_timeout;
    const auto response = co_await context_->client->send(request);
    std::optional<quota::LivePod> found;
    if (response.status != 404) {
      const auto object = kube::parse_response(response, admission::object_filter());
      found = cache.pods().appraise(admission::read_pod(Field(object), cache.state().config->catalog),
                                    cache.now().unix_time);
    }
    tracker_.looked_up(reservation, found ? &*found : nullptr, asked);
  }
}

Task<bool> LedgerReconciler::store(const quota::Ledger& ledger, std::uint64_t version) {
  kube::Request request{version == 0 ? "POST" : "PUT", version == 0 ? collection_path() : path(),
                        encode_ledger(ledger, name_space_, version)};
  request.timeout = request_timeout;
  context_->counts->written_bytes += request.body.size();
  const auto response = co_await context_->client->send(request);
  // To a create, 404 means that gpugate's own namespace is missing.
  if (lost_the_race(response) && (version != 0 || response.status == 409)) {
    ++context_->counts->conflicts;
    if (stored_ && stored_->version <= version) forget();
    co_return false;
  }
  const FieldFilter version_only{"", {{"metadata", {{"resourceVersion"}}}}};
  const auto written = kube::parse_response(response, version_only);
  ++context_->counts->writes;
  if (stored_ && stored_->version == version) forget();
  own_version_ = admission::parse_version(Field(written)["metadata"]["resourceVersion"].text());
  changed({State::good, own_version_, ledger});
  co_return true;
}

Task<> LedgerReconciler::remove(std::uint64_t version) {
  const kube::Request request{"DELETE", path(),
                              fmt::format(R"({{"preconditions":{{"resourceVersion":"{}"}}}})", version)};
  const auto response = co_await context_->client->send(request);
  if (!response.ok() && !lost_the_race(response)) throw kube::ApiError(response);
  forget();
}

void LedgerReconciler::answer(const std::shared_ptr<Ticket>& ticket, Verdict verdict) {
  ticket->verdict = std::move(verdict);
  ticket->answered.raise();
  std::erase(queue_, ticket);
}

void LedgerReconciler::give_up(const std::string& cause) {
  for (const auto& ticket : Tickets(queue_)) answer(ticket, {Verdict::Kind::unavailable, {}, cause});
}

}  // namespace gpugate::cluster
