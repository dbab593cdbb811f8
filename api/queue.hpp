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
  StringMap capability;  // Volcano's ceilings, by resource
  // KAI's, in hundredths of a GPU; empty if unlimited.
  std::optional<Amount> gpu_limit{};
  std::optional<Amount> gpu_quota{};  // the most that work which cannot be preempted may hold
};

const Kind& volcano_queue_kind();
Queue read_volcano_queue(const Field& object);

const Kind& kai_queue_kind();
Queue read_kai_queue(const Field& object);

}  // namespace gpugate::api
