#pragma once

#include <optional>

#include "api/kind.hpp"
#include "base/amount.hpp"
#include "base/json/field.hpp"

namespace gpugate::api {

/// A queue of Volcano or of KAI-Scheduler.
struct Queue {
  std::string name;
  std::string parent;
  StringMap capability;                  // Volcano's ceilings, by resource
  std::optional<Amount> gpu_hundredths;  // KAI's; empty if unlimited
};

const Kind& volcano_queue_kind();
Queue read_volcano_queue(const Field& object);

const Kind& kai_queue_kind();
Queue read_kai_queue(const Field& object);

}  // namespace gpugate::api
