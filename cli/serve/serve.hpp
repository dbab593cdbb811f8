#pragma once

#include "cli/commands.hpp"

namespace gpugate::cli {

int serve(const CommonOptions& common, const ServeOptions& options, const Terminal& terminal);

}  // namespace gpugate::cli
