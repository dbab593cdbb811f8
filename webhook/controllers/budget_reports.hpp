#pragma once

#include <boost/json/object.hpp>

#include "webhook/cache/cluster_state.hpp"

// What a budget's status and its copies should say.
namespace gpugate::controllers {

struct BudgetReport {
  json::object status;
  json::object copied_spec;
  std::map<std::string, json::object> copied_status;  // by namespace
};

BudgetReport report_on(const quota::Budget& budget, const cache::ClusterState& state, std::int64_t unix_time);

}  // namespace gpugate::controllers
