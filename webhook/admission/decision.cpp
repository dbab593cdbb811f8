#include "webhook/admission/decision.hpp"

#include "base/text.hpp"

namespace gpugate::admission {
namespace {

bool is_lifted(Reason reason, const config::Lifted& lifted) {
  if (reason == Reason::policy_violation) return lifted.policy;
  if (reason == Reason::never_fits) return lifted.never_fits;
  return reason >= Reason::quota_exceeded && lifted.quota;
}

}  // namespace

void Decision::refuse(Reason reason, std::string message) {
  if (is_lifted(reason, lifted)) return;
  if (!refusal || reason < refusal->reason) refusal = {reason, std::move(message)};
}

void Decision::warn(std::string line) {
  constexpr std::size_t most_warnings = 16;
  if (warnings.size() < most_warnings && !includes(warnings, line)) warnings.push_back(std::move(line));
}

void Decision::warn(const std::vector<std::string>& lines) {
  for (const auto& line : lines) warn(line);
}

std::vector<std::string> Decision::all_warnings() const {
  auto all = warnings;
  // The API server drops a warning that has a second line.
  if (refusal && allowed()) all.push_back("would be refused: " + first_line(refusal->message));
  if (allowed() && !outlook.empty()) all.push_back(outlook);
  return all;
}

}  // namespace gpugate::admission
