#pragma once

#include "base/yaml/document.hpp"
#include "devices/profile/profile.hpp"

namespace gpugate::config {

/// The built-in profiles, one for each variant, with each ${value} filled in: from HAMi's device configuration where
/// that has it, and otherwise from the profile's own defaults.
std::vector<devices::Profile> built_in_profiles(const Document& hami_device_config);

/// One built-in file as each of its variants comes out, with no device configuration.
std::vector<json::value> with_default_values(const Field& source);

}  // namespace gpugate::config
