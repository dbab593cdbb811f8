#include "webhook/controllers/budget_reports.hpp"

#include <fmt/chrono.h>
#include <fmt/ranges.h>

#include <boost/json/parse.hpp>

#include "base/text.hpp"
#include "webhook/admission/messages.hpp"
#include "webhook/admission/quota_lint.hpp"

namespace gpugate::controllers {
namespace {

json::object figures_of(const quota::Budget& budget, const quota::CountedPods& pods) {
  json::object used;
  for (const auto& limit : budget.limits) used[limit.key] = limit.shown(pods.used(budget, limit));
  return used;
}

/// "memory: 40Gi/320Gi, devices.h100: 1/2", for a column of kubectl get.
std::string summary_of(const quota::Budget& budget, const quota::CountedPods& pods) {
  std::vector<std::string> parts;
  for (const auto& limit : budget.limits) {
    const auto used = pods.used(budget, limit).value();
    const auto hard = budget.hard.value(limit.key);
    const auto in_gib = std::round(static_cast<double>(used) / api::mib_per_gib * 100) / 100;
    parts.push_back(fmt::format("{}: {}/{}", match_wildcard("gpugate.io/*", limit.key).value_or(limit.key),
                                hard.ends_with("Gi") ? fmt::format("{}Gi", in_gib) : limit.shown(Amount(used)), hard));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

struct Condition {
  std::string_view type;
  bool holds;
  std::string_view reason;
  std::string message;
};

Condition validity_of(const quota::Budget& budget, const cache::ClusterState& state) {
  const auto mistakes = admission::lint_quota(budget, state);
  if (mistakes.empty()) return {"Valid", true, "Enforced", "every key is enforced"};
  std::vector<std::string> texts;
  texts.reserve(mistakes.size());
  for (const auto& mistake : mistakes) texts.push_back(mistake.problem + "; " + mistake.fix);
  return {"Valid", false, mistakes.front().reason, admission::listed(std::move(texts), "\n")};
}

Condition excess_of(const quota::Budget& budget, const quota::CountedPods& pods) {
  std::vector<std::string> keys;
  for (const auto& limit : budget.limits) {
    if (pods.used(budget, limit) > limit.hard) keys.push_back(limit.key);
  }
  if (keys.empty()) return {"Exceeded", false, "WithinLimits", "use is within every limit"};
  return {
      "Exceeded", true, "UseAboveLimit",
      fmt::format("use is above {}; the pods keep running, but more are refused", admission::listed(std::move(keys)))};
}

json::object to_json(const Condition& condition, const quota::Budget& budget, const Field& former,
                     std::int64_t unix_time) {
  const auto* status = condition.holds ? "True" : "False";
  auto since = fmt::format("{:%FT%TZ}", fmt::gmtime(unix_time));
  for (const auto& old : former.items()) {
    if (old["type"].text() == condition.type && old["status"].text() == status)
      since = old["lastTransitionTime"].text();
  }
  return {{"type", condition.type},      {"status", status},
          {"reason", condition.reason},  {"message", condition.message},
          {"lastTransitionTime", since}, {"observedGeneration", budget.generation}};
}

}  // namespace

BudgetReport report_on(const quota::Budget& budget, const cache::ClusterState& state, std::int64_t unix_time) {
  const auto all = state.account_of(budget).pods;
  const auto used = figures_of(budget, all);
  const auto summary = summary_of(budget, all);
  BudgetReport report{{}, json::parse(budget.spec).as_object(), {}};
  // It would tell a tenant which other namespaces there are.
  report.copied_spec.erase("namespaceSelector");

  json::array namespaces;
  for (const auto& name : state.members.namespaces_of(budget.name)) {
    const quota::CountedPods own(state.pods.in(name));
    const auto used_here = figures_of(budget, own);
    namespaces.push_back(json::object{{"name", name}, {"used", used_here}});
    if (state.namespace_named(name).is_terminating) continue;
    report.copied_status[name] = {
        {"used", used}, {"summary", summary}, {"usedHere", used_here}, {"summaryHere", summary_of(budget, own)}};
  }
  const auto former = json::parse(budget.status);
  json::array conditions;
  for (const auto& condition : {validity_of(budget, state), excess_of(budget, all)})
    conditions.push_back(to_json(condition, budget, Field(former)["conditions"], unix_time));
  report.status = {{"observedGeneration", budget.generation},
                   {"used", used},
                   {"summary", summary},
                   {"namespaceCount", namespaces.size()},
                   {"namespaces", namespaces},
                   {"conditions", conditions}};
  return report;
}

}  // namespace gpugate::controllers
