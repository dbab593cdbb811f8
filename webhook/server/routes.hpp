#pragma once

#include "base/json/parse.hpp"
#include "webhook/server/metrics.hpp"
#include "webhook/server/permit.hpp"

namespace gpugate::server {

/// POST /mutate and /validate.
class WebhookRoutes {
 public:
  WebhookRoutes(controllers::Cluster& cluster, Metrics& metrics, Log log);

  [[nodiscard]] Answer respond(const HttpRequest& request) const;

 private:
  struct PendingReview;
  void judge(std::string_view body, PendingReview& pending) const;
  [[nodiscard]] Task<HttpResponse> look_up(std::unique_ptr<PendingReview> pending, std::string body, Permit room) const;
  [[nodiscard]] Task<HttpResponse> reserve(std::unique_ptr<PendingReview> pending) const;
  [[nodiscard]] HttpResponse conclude(const PendingReview& pending) const;

  controllers::Cluster* cluster_;
  Metrics* metrics_;
  Log log_;
  FieldFilter filter_;
  std::shared_ptr<std::atomic<std::size_t>> held_bytes_;  // of the bodies that wait for their namespace
};

/// GET /healthz, /readyz and /metrics.
struct HealthRoutes {
  /// Why the replica is not ready; empty if it is.
  std::function<std::string_view()> obstacle;
  std::function<std::string()> metrics;

  [[nodiscard]] HttpResponse respond(const HttpRequest& request) const;
};

}  // namespace gpugate::server
