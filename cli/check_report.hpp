#pragma once

#include <boost/json/value.hpp>

#include "cli/terminal.hpp"
#include "webhook/admission/decision.hpp"

namespace gpugate::cli {

/// What `check` found for one object.
struct CheckResult {
  std::string kind;
  std::string name_space;
  std::string name;
  admission::Decision decision;  // the validator's, with the mutator's patch and warnings
  json::value object;            // patched
};

json::object charge_to_json(const devices::Charge& charge);

void report(const std::vector<CheckResult>& results, Output output, const Terminal& terminal);

}  // namespace gpugate::cli
