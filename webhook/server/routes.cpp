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
  admission::Envelope envelope;
  admission::Decision decision;
  std::string kind;
  std::string name_space;
  std::string name;
};

WebhookRoutes::WebhookRoutes(controllers::Cluster& cluster, Metrics& metrics, Log log)
    : cluster_(&cluster), metrics_(&metrics), log_(std::move(log)), filter_(admission::review_filter()) {}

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
  judge(request.body, *pending);
  if (!pending->decision.reservation) return conclude(*pending);
  const auto deadline = pending->started + time_allowed(request.query.value("timeout"));
  return reserve(std::move(pending), deadline);
}

Task<HttpResponse> WebhookRoutes::reserve(std::unique_ptr<PendingReview> pending,
                                          SteadyClock::time_point deadline) const {
  if (pending->decision.may_fail_native_quota) {
    auto reading = cluster_->current_quotas(pending->name_space);
    const auto quotas = co_await std::move(reading);
    foresee_native_refusal(pending->decision, quotas);
  }
  auto request = std::move(pending->decision.reservation).value_or(quota::ReservationRequest());
  auto verdict = cluster_->reserve(pending->name_space, std::move(request), deadline);
  auto answer = co_await std::move(verdict);
  cluster_->cache().read(
      [&](const cache::ClusterState& state) { settle(pending->decision, std::move(answer), state); });
  co_return conclude(*pending);
}

HttpResponse WebhookRoutes::conclude(const PendingReview& pending) const {
  const auto& decision = pending.decision;
  metrics_->count(pending.endpoint, decision, SteadyClock::now() - pending.started);
  HttpResponse response;
  if (decision.refusal) {
    const auto& [reason, message] = *decision.refusal;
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
