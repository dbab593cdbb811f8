#pragma once

#include "base/json/field.hpp"
#include "devices/profile/profile.hpp"

namespace gpugate::devices {

/// Sets what the document gives and leaves the rest, so that a configuration can amend a built-in profile.
/// Throws FieldError.
void read_profile(const Field& document, Profile& profile);

Value read_value(const Field& field);
std::vector<Rule> read_rules(const Field& list);

}  // namespace gpugate::devices
