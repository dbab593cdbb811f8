#include "webhook/controllers/budget_status.hpp"

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "kube/url.hpp"
#include "webhook/controllers/budget_reports.hpp"

namespace gpugate::controllers {
namespace {

using std::chrono::milliseconds;

constexpr milliseconds between_passes(1000);
constexpr milliseconds after_failed_pass(5000);
constexpr std::size_t most_writes_in_a_pass = 50;

/// Each is conditional on the version that was seen, so a replica whose watch lags cannot overwrite a newer one.
struct Write {
  kube::Request request;
  SteadyClock::time_point unchanged_since;
};

kube::Request status_patch(const quota::Budget& budget, const json::object& status) {
  const json::array patch{
      json::object{{"op", "replace"}, {"path", "/metadata/resourceVersion"}, {"value", budget.version}},
      json::object{{"op", "add"}, {"path", "/status"}, {"value", status}}};
  return {"PATCH", kube::path_of(api::budget_kind(), "", budget.name) + "/status", json::serialize(patch),
          "application/json-patch+json"};
}

kube::Request copy_write(const quota::Budget& budget, const BudgetReport& report, const std::string& name_space,
                         const quota::AppliedBudget* existing) {
  const auto& kind = api::applied_budget_kind();
  json::object metadata{{"name", budget.name}};
  metadata["ownerReferences"].emplace_array().push_back(json::object{{"apiVersion", kind.api_version},
                                                                     {"kind", api::budget_kind().name},
                                                                     {"name", budget.name},
                                                                     {"uid", budget.uid},
                                                                     {"controller", true}});
  if (existing != nullptr) metadata["resourceVersion"] = existing->version;
  const json::object copy{{"apiVersion", kind.api_version},
                          {"kind", kind.name},
                          {"metadata", metadata},
                          {"spec", report.copied_spec},
                          {"status", report.copied_status.at(name_space)}};
  return {existing != nullptr ? "PUT" : "POST", kube::path_of(kind, name_space, existing != nullptr ? budget.name : ""),
          json::serialize(copy)};
}

kube::Request copy_removal(const std::string& name_space, const quota::AppliedBudget& copy) {
  json::object options;
  options["preconditions"].emplace_object()["resourceVersion"] = copy.version;
  return {"DELETE", kube::path_of(api::applied_budget_kind(), name_space, copy.name), json::serialize(options)};
}

/// Finds what is out of date. An object is left alone for a while after anyone has written it, so that the rate of
/// writes grows neither with the replicas nor with a budget's namespaces.
class Planner {
 public:
  std::vector<Write> due(const cache::ClusterState& state, const cache::Now& now) {
    before_ = std::exchange(seen_, {});
    now_ = now.steady;
    for (const auto& budget : state.budgets.in()) plan(budget, report_on(budget, state, now.unix_time), state);
    for (const auto& name_space : state.applied_budgets.namespaces()) {
      for (const auto& copy : state.applied_budgets.in(name_space)) {
        if (includes(state.members.budgets_of(name_space), copy.name)) continue;
        const auto since = unchanged_since(name_space, copy);
        if (now_ - since >= least_rest) writes_.push_back({copy_removal(name_space, copy), since});
      }
    }
    std::ranges::stable_sort(writes_, {}, &Write::unchanged_since);
    writes_.resize(std::min(writes_.size(), most_writes_in_a_pass));
    return std::exchange(writes_, {});
  }

 private:
  static constexpr milliseconds least_rest{400};

  void plan(const quota::Budget& budget, const BudgetReport& report, const cache::ClusterState& state) {
    const auto members = std::ssize(report.copied_status);
    const auto written = unchanged_since("", budget);
    if (json::parse(budget.status) != report.status && now_ - written >= least_rest + members * milliseconds(5))
      writes_.push_back({status_patch(budget, report.status), written});
    for (const auto& [name_space, status] : report.copied_status) {
      const auto* copy = state.applied_budgets.find(budget.name, name_space);
      const auto since = copy != nullptr ? unchanged_since(name_space, *copy) : SteadyClock::time_point();
      const bool has_the_limits =
          copy != nullptr && copy->budget_uid == budget.uid && json::parse(copy->spec) == report.copied_spec;
      if (has_the_limits && json::parse(copy->status) == status) continue;
      if (now_ - since >= least_rest + (has_the_limits ? members : 0) * milliseconds(100))
        writes_.push_back({copy_write(budget, report, name_space, copy), since});
    }
  }

  SteadyClock::time_point unchanged_since(std::string_view name_space, const quota::Quota& object) {
    const auto key = cache::key_of(name_space, object.name) + "@" + object.version;
    const auto* known = lookup(before_, key);
    return seen_[key] = known != nullptr ? *known : now_;
  }

  ByName<SteadyClock::time_point> before_;  // when each version of each object was first seen
  ByName<SteadyClock::time_point> seen_;
  SteadyClock::time_point now_;
  std::vector<Write> writes_;
};

}  // namespace

Task<> publish_budget_status(kube::Client& client, const cache::Cache& cache, Log log) {
  Planner planner;
  const auto plan = [&](const cache::ClusterState& state) { return planner.due(state, cache.now()); };
  for (;;) {
    std::string last_error;
    const auto writes = cache.read(plan);
    for (const auto& write : writes) {
      const auto response = co_await client.send(write.request);
      if (!response.ok() && response.status != 409 && response.status != 404) last_error = response.error();
      if (response.status == 0 || response.status == 429) break;
    }
    if (!last_error.empty()) log.warn("budget status not published", {{"error", last_error}});
    co_await pause(jittered(last_error.empty() ? between_passes : after_failed_pass));
  }
}

}  // namespace gpugate::controllers
