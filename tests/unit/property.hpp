#pragma once

#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

#include <sstream>

#include "catch.hpp"

namespace gpugate::test {

/// Runs a RapidCheck property from a fixed seed. Returns its smallest failure, or nothing if it holds.
template <class Property>
std::string counterexample(int runs, int largest_size, Property property) {
  rc::detail::TestParams parameters;
  parameters.seed = 20;
  parameters.maxSuccess = runs;
  parameters.maxSize = largest_size;
  rc::detail::TestListenerAdapter silent;
  const auto result = rc::detail::checkTestable(property, rc::detail::TestMetadata(), parameters, silent);
  std::ostringstream report;
  if (!result.template is<rc::detail::SuccessResult>()) rc::detail::printResultMessage(result, report);
  return report.str();
}

/// From `least` to `most`, evenly at every size.
inline int any_int(int least, int most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

inline std::string any_of(const std::vector<std::string>& choices) { return *rc::gen::elementOf(choices); }

}  // namespace gpugate::test
