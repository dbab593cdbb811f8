#pragma once

#include "devices/profile/rules.hpp"
#include "devices/request/edits.hpp"

namespace gpugate::devices {

/// One container on its way through a profile's rules.
struct Draft {
  const api::Pod* pod;
  std::size_t container;
  Figures written;    // what the limits should say
  Figures effective;  // what each device is charged
  bool checked;       // false if the pod will never meet the scheduler whose checks and edits these are

  void write(Value value, std::optional<std::int64_t> figure) { written[value] = effective[value] = figure; }
};

/// Runs the rules in order, and returns what is wrong if one refuses.
std::optional<std::string> apply_rules(const std::vector<Rule>& rules, const PerValue<std::string>& resources,
                                       Draft& draft, Edits& edits);

}  // namespace gpugate::devices
