#pragma once

#include <boost/json/array.hpp>
#include <boost/json/object.hpp>

#include "cli/blocking_client.hpp"
#include "webhook/cache/cache.hpp"

// The parts of `usage`. Its text is printed from the same document as its JSON.
namespace gpugate::cli {

json::object describe_limit(const quota::Limit& limit, Amount used);
/// A gauge for each of those.
void print_limits(const Field& limits, const Terminal& terminal);

/// With `only`, the pods of the other namespaces in its budgets too. Whoever may not read all that gets the copies.
void load_budgets(BlockingClient& client, const std::string& only, bool has_all_pods, cache::Cache& cache,
                  const Terminal& terminal);
json::array describe_budgets(const cache::ClusterState& state, const std::string& only);
void print_budget(const Field& budget, const Terminal& terminal);

}  // namespace gpugate::cli
