#pragma once

#include "base/log.hpp"

namespace gpugate::cli {

/// Writes from a thread of its own, and drops the oldest lines rather than block if the reader stalls.
Log stderr_log(Log::Level least);

}  // namespace gpugate::cli
