#pragma once

#include <optional>

#include "base/sieve.hpp"

namespace gpugate {

/// A short cut through small, well-formed JSON with no spaces, as the API server writes it. It gives what
/// `sift_in_full` would, less the items of no use, or else nothing: errors, and limits that are reached, are left for
/// that to report.
std::optional<json::value> skim(std::string_view text, const Sieve& sieve, SieveLimits limits,
                                const json::storage_ptr& storage = {});

}  // namespace gpugate
