#pragma once

#include "webhook/admission/decision.hpp"
#include "webhook/controllers/live_cluster.hpp"
#include "webhook/server/listener.hpp"

namespace gpugate::server {

enum class Endpoint : std::uint8_t { mutate, validate };

/// Reviews are counted as they happen. Everything else is read from its owner when it is scraped.
class Metrics {
 public:
  struct Sources {
    const cache::Cache* cache;
    const controllers::LiveCluster* live;  // null for the embedded cluster
    const certs::ServingContext* tls;
    const Listener* listener;
    std::string_view version;
    bool ready;
  };

  Metrics();
  Metrics(const Metrics&) = delete;
  Metrics& operator=(const Metrics&) = delete;
  Metrics(Metrics&&) = delete;
  Metrics& operator=(Metrics&&) = delete;
  ~Metrics();

  void count(Endpoint endpoint, const admission::Decision& decision, SteadyClock::duration took);

  /// In Prometheus' text format.
  [[nodiscard]] std::string render(const Sources& sources) const;

 private:
  struct Reviews;
  std::unique_ptr<Reviews> reviews_;
};

}  // namespace gpugate::server
