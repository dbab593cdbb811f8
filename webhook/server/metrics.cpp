#include "webhook/server/metrics.hpp"

#include <prometheus/counter.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include "webhook/admission/quota_lint.hpp"

namespace gpugate::server {
namespace {

using admission::Reason;
using prometheus::MetricType;

constexpr std::array<std::string_view, 2> endpoint_names{"mutate", "validate"};

struct Outcome {
  Endpoint endpoint;
  std::string_view result;
  std::string_view reason;
  auto operator<=>(const Outcome&) const = default;
};

Outcome outcome_of(Endpoint endpoint, const admission::Decision& decision) {
  if (!decision.refusal) return {endpoint, decision.patch.empty() ? "allowed" : "patched", ""};
  const auto reason = decision.refusal->reason;
  if (decision.allowed()) return {endpoint, "warned", name_of(reason)};
  return {endpoint, reason == Reason::bad_request ? "error" : "refused", name_of(reason)};
}

/// Figures that are read at scrape time.
class Samples {
 public:
  using Labels = std::vector<prometheus::ClientMetric::Label>;

  /// Later samples belong to this metric, which is a counter if its name says so.
  Samples& metric(const std::string& name, std::string help) {
    families_.push_back(
        {"gpugate_" + name, std::move(help), name.ends_with("_total") ? MetricType::Counter : MetricType::Gauge, {}});
    return *this;
  }
  template <class Number>
  void sample(const Number& value, Labels labels = {}) {
    auto& sample = families_.back().metric.emplace_back();
    sample.label = std::move(labels);
    sample.counter.value = sample.gauge.value = static_cast<double>(value);
  }
  std::vector<prometheus::MetricFamily>& families() { return families_; }

 private:
  std::vector<prometheus::MetricFamily> families_;
};

void read_state(const cache::ClusterState& state, Samples& samples) {
  const auto for_each_limit = [&](const auto& figure) {
    for (const auto& name_space : state.quotas.namespaces()) {
      for (const auto& quota : state.quotas.in(name_space)) {
        for (const auto& limit : quota.limits) {
          samples.sample(figure(state.pods.in(name_space).used(quota, limit), limit.hard).value(),
                         {{"namespace", name_space}, {"quota", quota.name}, {"key", limit.key}});
        }
      }
    }
  };
  samples.metric("quota_used", "What live pods hold under a quota key, in MiB, cores or devices");
  for_each_limit([](Amount used, Amount /*hard*/) { return used; });
  samples.metric("quota_limit", "The limit of a quota key, in MiB, cores or devices");
  for_each_limit([](Amount /*used*/, Amount hard) { return hard; });
  samples.metric("gpu_pods", "Live pods that hold a GPU").sample(state.pods.size());
  samples.metric("inventory_changes_total", "Changes to the nodes' cards, labels or taints")
      .sample(state.nodes.changes());
}

void read_budgets(const cache::ClusterState& state, Samples& samples) {
  const auto for_each_limit = [&](const auto& action) {
    for (const auto& budget : state.budgets.in()) {
      for (const auto& limit : budget.limits)
        action(budget, limit, Samples::Labels{{"budget", budget.name}, {"key", limit.key}});
    }
  };
  samples.metric("budget_used", "What live pods hold under a budget's key, in MiB, cores or devices");
  for_each_limit([&](const quota::Budget& budget, const quota::Limit& limit, Samples::Labels labels) {
    samples.sample(state.account_of(budget).pods.used(budget, limit).value(), std::move(labels));
  });
  samples.metric("budget_namespace_used", "The part of that which one namespace holds");
  for_each_limit([&](const quota::Budget& budget, const quota::Limit& limit, Samples::Labels labels) {
    labels.push_back({"namespace", ""});
    for (const auto& name : state.members.namespaces_of(budget.name)) {
      labels.back().value = name;
      samples.sample(state.pods.in(name).used(budget, limit).value(), labels);
    }
  });
  samples.metric("budget_limit", "The limit of a budget's key, in MiB, cores or devices");
  for_each_limit([&](const quota::Budget& /*budget*/, const quota::Limit& limit, Samples::Labels labels) {
    samples.sample(limit.hard.value(), std::move(labels));
  });
  samples.metric("budget_valid", "Whether gpugate knows every key and every model of a budget");
  for (const auto& budget : state.budgets.in())
    samples.sample(admission::lint_quota(budget, state).empty() ? 1 : 0, {{"budget", budget.name}});
}

void read_live_cluster(const controllers::LiveCluster& live, Samples& samples) {
  const auto& ledger = live.ledger_counts();
  samples.metric("ledger_writes_total", "Ledger writes that succeeded").sample(ledger.writes);
  samples.metric("ledger_written_bytes_total", "Bytes sent in ledger writes").sample(ledger.written_bytes);
  samples.metric("ledger_conflicts_total", "Ledger writes that lost to another replica").sample(ledger.conflicts);
  samples.metric("ledger_errors_total", "Failures to read or write a ledger").sample(ledger.errors);
  samples.metric("ledger_lists_total", "Pod lists made because the watch could not be trusted").sample(ledger.lists);
  samples.metric("ledger_undone_total", "Reservations taken back because another ledger refused the pod")
      .sample(ledger.undone);
  samples.metric("ledger_reservations", "Reservations in all ledgers").sample(ledger.reservations);
  samples.metric("watch_age_seconds", "Time since a watch last heard from the API server");
  for (const auto& watch : live.watches()) {
    const std::chrono::duration<double> age = SteadyClock::now() - watch.last_heard();
    samples.sample(age.count(), {{"resource", watch.name()}});
  }
  samples.metric("watch_forbidden", "Whether the API server denies a watch, so that what it knew grows stale");
  for (const auto& watch : live.watches()) samples.sample(watch.forbidden() ? 1 : 0, {{"resource", watch.name()}});
  samples.metric("watch_lists_total", "Complete lists of a resource");
  for (const auto& watch : live.watches()) samples.sample(watch.lists(), {{"resource", watch.name()}});
}

}  // namespace

struct Metrics::Reviews {
  prometheus::Registry registry;
  std::map<Outcome, prometheus::Counter*> counters;
  std::map<Endpoint, prometheus::Histogram*> durations;
  prometheus::Counter* steered = &prometheus::BuildCounter()
                                      .Name("gpugate_steered_pods_total")
                                      .Help("Patches that keep a pod off a model with no room")
                                      .Register(registry)
                                      .Add({});
};

Metrics::Metrics() : reviews_(std::make_unique<Reviews>()) {
  auto& counters =
      prometheus::BuildCounter().Name("gpugate_reviews_total").Help("Reviews answered").Register(reviews_->registry);
  auto& durations = prometheus::BuildHistogram()
                        .Name("gpugate_review_duration_seconds")
                        .Help("Time from a review's last byte to its answer")
                        .Register(reviews_->registry);
  // Every series exists from the start, so that a rate over its first event is not lost.
  const auto add = [&](const Outcome& outcome) {
    reviews_->counters[outcome] =
        &counters.Add({{"endpoint", std::string(endpoint_names.at(static_cast<std::size_t>(outcome.endpoint)))},
                       {"result", std::string(outcome.result)},
                       {"reason", std::string(outcome.reason)}});
  };
  add({Endpoint::mutate, "patched", ""});
  for (const auto endpoint : {Endpoint::mutate, Endpoint::validate}) {
    add({endpoint, "allowed", ""});
    for (const auto reason : admission::reason_names) {
      const bool malformed = reason == name_of(Reason::bad_request);
      if (endpoint == Endpoint::mutate && !malformed && reason != name_of(Reason::unavailable)) continue;
      add({endpoint, malformed ? "error" : "refused", reason});
      add({endpoint, "warned", reason});
    }
    reviews_->durations[endpoint] =
        &durations.Add({{"endpoint", std::string(endpoint_names.at(static_cast<std::size_t>(endpoint)))}},
                       prometheus::Histogram::BucketBoundaries{0.0001, 0.0005, 0.001, 0.005, 0.01, 0.025, 0.05, 0.1,
                                                               0.25, 0.5, 1, 2.5, 5, 10});
  }
}

Metrics::~Metrics() = default;

void Metrics::count(Endpoint endpoint, const admission::Decision& decision, SteadyClock::duration took) {
  reviews_->counters.at(outcome_of(endpoint, decision))->Increment();
  if (decision.is_steered) reviews_->steered->Increment();
  reviews_->durations.at(endpoint)->Observe(std::chrono::duration<double>(took).count());
}

std::string Metrics::render(const Sources& sources) const {
  Samples samples;
  samples.families() = reviews_->registry.Collect();
  sources.cache->read([&](const cache::ClusterState& state) {
    read_state(state, samples);
    read_budgets(state, samples);
  });
  if (sources.live != nullptr) read_live_cluster(*sources.live, samples);
  samples.metric("unreadable_objects_total", "Objects that were skipped as unreadable")
      .sample(sources.cache->times_skipped());
  samples.metric("certificate_expiry_timestamp_seconds", "When the serving certificate expires");
  if (sources.tls->has_certificate()) samples.sample(sources.tls->expiry().time_since_epoch().count());
  samples.metric("certificate_errors_total", "Failures to load or renew a certificate").sample(sources.tls->errors());
  samples.metric("requests_rejected_total", "Requests and connections turned away before any review was read");
  for (std::size_t i = 0; i < rejection_names.size(); ++i) {
    samples.sample(sources.listener->rejected(static_cast<Rejection>(i)),
                   {{"cause", std::string(rejection_names.at(i))}});
  }
  samples.metric("ready", "Whether this replica is ready").sample(sources.ready ? 1 : 0);
  samples.metric("build_info", "The version that is running").sample(1, {{"version", std::string(sources.version)}});
  return prometheus::TextSerializer().Serialize(samples.families());
}

}  // namespace gpugate::server
