#include "webhook/server/routes.hpp"

#include <boost/beast/core/string.hpp>
#include <boost/json/monotonic_resource.hpp>

#include "base/text.hpp"
#include "webhook/admission/messages.hpp"
#include "webhook/admission/pipeline.hpp"
#include "webhook/admission/review.hpp"

namespace gpugate::server {
namespace {

using admission::Reason;

constexpr std::size_t most_held_bytes = std::size_t{32} << 20U;

std::optional<HttpResponse> screen(const HttpRequest& request) {
  if (request.path != "/mutate" && request.path != "/validate") {
    return HttpResponse{404, "not found; the routes are /mutate and /validate\n"};
  }
  if (request.method != "POST") return HttpResponse{.status = 405, .body = "use POST\n", .allow = "POST"};
  const auto type = trim(request.content_type.substr(0, request.content_type.find(';')));
  if (!boost::beast::iequals(type, "application/json")) {
    return HttpResponse{415, "the Content-Type must be application/json\n"};
  }
  return std::nullopt;
}

/// A little less than the API server will wait, so that our own message reaches the user.
SteadyClock::duration time_allowed(std::string_view timeout) {
  const auto seconds = parse_digits(timeout.ends_with('s') ? timeout.substr(0, timeout.size() - 1) : "").value_or(10);
  return std::chrono::milliseconds(800) * std::clamp<std::int64_t>(seconds, 1, 30);
}

}  // namespace

/// What outlasts the parsed review.
struct WebhookRoutes::PendingReview {
  explicit PendingReview(Endpoint asked) : endpoint(asked) {}

  Endpoint endpoint;
  SteadyClock::time_point started = SteadyClock::now();
  SteadyClock::time_point deadline;
  bool lacks_namespace = false;  // so the decision knows of none of its budgets
  admission::Envelope envelope;
  admission::Decision decision;
  std::string kind;
  std::string name_space;
  std::string name;

  /// Only a pod that takes a GPU can overshoot.
  void refuse_without_namespace(std::string_view cause) {
    if (endpoint != Endpoint::validate || kind != "Pod" || decision.priced.empty()) return;
    decision.refuse(Reason::unavailable, admission::unavailable_message(cause));
    if (!decision.allowed()) decision.reservation.reset();
  }
};

WebhookRoutes::WebhookRoutes(controllers::Cluster& cluster, Metrics& metrics, Log log)
    : cluster_(&cluster),
      metrics_(&metrics),
      log_(std::move(log)),
      filter_(admission::review_filter()),
      held_bytes_(std::make_shared<std::atomic<std::size_t>>()) {}

void WebhookRoutes::judge(std::string_view body, PendingReview& pending) const {
  // Enough for an ordinary pod's fields, with no allocation.
  std::array<unsigned char, std::size_t{24} << 10U> scratch;
  json::monotonic_resource arena(scratch.data(), scratch.size());
  const admission::Review review(body, filter_, &arena);
  pending.envelope = review.envelope();
  auto& decision = pending.decision;
  try {
    const auto request = review.request();
    pending.kind = request.kind;
    pending.name_space = request.name_space;
    cluster_->cache().read([&](const cache::ClusterState& state) {
      decision.mode = state.mode(request.name_space);
      if (cluster_->ready() || state.config->is_exempt(request.name_space)) {
        decision = pending.endpoint == Endpoint::mutate ? mutate(request, state) : validate(request, state);
        pending.lacks_namespace = state.must_look_up(request.name_space);
      } else {
        decision.refuse(Reason::unavailable,
                        admission::unavailable_message("this replica is still reading the cluster"));
      }
    });
    if (decision.refusal || decision.reservation) pending.name = request.object["metadata"]["name"].scalar();
  } catch (const FieldError& error) {
    decision.refuse(Reason::bad_request, std::string("bad AdmissionReview: ") + error.what());
  } catch (const std::exception& error) {
    decision.refuse(Reason::unavailable, admission::unavailable_message(error.what()));
  }
}

Answer WebhookRoutes::respond(const HttpRequest& request) const {
  if (auto refusal = screen(request)) return std::move(*refusal);
  auto pending = std::make_unique<PendingReview>(request.path == "/mutate" ? Endpoint::mutate : Endpoint::validate);
  // Steering can do without the ledgers, and must leave the validator its time.
  pending->deadline =
      pending->started + time_allowed(request.query.value("timeout")) / (pending->endpoint == Endpoint::mutate ? 4 : 1);
  judge(request.body, *pending);
  if (pending->lacks_namespace) {
    if (Permit room(*held_bytes_); room.grow_to(request.body.size(), most_held_bytes))
      return look_up(std::move(pending), std::string(request.body), std::move(room));
    pending->refuse_without_namespace("too many reviews are waiting for their namespaces");
  }
  if (!pending->decision.reservation) return conclude(*pending);
  return reserve(std::move(pending));
}

Task<HttpResponse> WebhookRoutes::look_up(std::unique_ptr<PendingReview> pending, std::string body, Permit room) const {
  auto reading = cluster_->look_up_namespace(pending->name_space);
  const auto error = co_await std::move(reading);
  judge(std::exchange(body, {}), *pending);
  room.give_back();
  if (pending->lacks_namespace && !error.empty()) pending->refuse_without_namespace(error);
  if (!pending->decision.reservation) co_return conclude(*pending);
  co_return co_await reserve(std::move(pending));
}

Task<HttpResponse> WebhookRoutes::reserve(std::unique_ptr<PendingReview> pending) const {
  if (pending->decision.may_fail_native_quota) {
    auto reading = cluster_->current_quotas(pending->name_space);
    const auto quotas = co_await std::move(reading);
    foresee_native_refusal(pending->decision, quotas);
  }
  auto request = std::move(pending->decision.reservation).value_or(quota::ReservationRequest());
  auto verdict = cluster_->reserve(pending->name_space, pending->envelope.uid, std::move(request), pending->deadline);
  auto answer = co_await std::move(verdict);
  cluster_->cache().read([&](const cache::ClusterState& state) {
    if (pending->endpoint == Endpoint::mutate) {
      steer(pending->decision, answer, state);
    } else {
      settle(pending->decision, std::move(answer), state);
    }
  });
  co_return conclude(*pending);
}

HttpResponse WebhookRoutes::conclude(const PendingReview& pending) const {
  const auto& decision = pending.decision;
  metrics_->count(pending.endpoint, decision, SteadyClock::now() - pending.started);
  HttpResponse response;
  if (decision.refusal) {
    const auto& [reason, message, is_steerable] = *decision.refusal;
    log_.info(decision.allowed() ? "would refuse" : "refused", {{"kind", pending.kind},
                                                                {"namespace", pending.name_space},
                                                                {"name", pending.name},
                                                                {"reason", name_of(reason)},
                                                                {"message", first_line(message)}});
    if (pending.envelope.uid.empty()) {
      response.status = 400;
      response.body = message + "\n";
      return response;
    }
  }
  response.body = pending.envelope.answer(decision);
  response.content_type = "application/json";
  return response;
}

HttpResponse HealthRoutes::respond(const HttpRequest& request) const {
  HttpResponse response{200, "ok\n"};
  if (request.path != "/healthz" && request.path != "/readyz" && request.path != "/metrics") {
    response = {404, "not found; the routes are /healthz, /readyz and /metrics\n"};
  } else if (request.method != "GET" && request.method != "HEAD") {
    response = {.status = 405, .body = "use GET\n", .allow = "GET, HEAD"};
  } else if (request.path == "/metrics") {
    response = {200, metrics(), "text/plain; version=0.0.4; charset=utf-8"};
  } else if (const auto why = obstacle(); request.path == "/readyz" && !why.empty()) {
    response = {503, std::string(why) + "\n"};
  }
  return response;
}

}  // namespace gpugate::server
