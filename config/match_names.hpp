#pragma once

#include <boost/json/object.hpp>
#include <map>
#include <set>

#include "config/config.hpp"

namespace gpugate::config {

/// What the webhooks' match conditions must name, so that every pod that would be charged reaches gpugate.
struct MatchNames {
  std::set<std::string> requests;  // resources, slice prefixes, and share annotations with their schedulers
  std::set<std::string> frozen;    // annotations that a live pod may not change
};

MatchNames match_names(const Config& config);

/// The chart's files/match-names.yaml. Helm cannot run gpugate, so this gives it the built-in names, and says which
/// settings of `config` and of HAMi's file change them. The chart knows no profile and no setting of its own.
json::object match_names_for_chart();

}  // namespace gpugate::config
