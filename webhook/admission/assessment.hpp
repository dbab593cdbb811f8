#pragma once

#include "webhook/admission/decision.hpp"
#include "webhook/admission/world.hpp"

namespace gpugate::admission {

/// What a pod or a template asks for, and what that costs.
struct Assessment {
  std::vector<Quote> quotes;  // as Reading::demands
  std::optional<std::string> fault;
  devices::Edits edits;
  std::vector<std::string> warnings;

  [[nodiscard]] quota::Holder holder(const devices::Pod& pod) const;
};

enum class Hints : std::uint8_t { skip, give };

Assessment assess(const devices::Pod& pod, const World& world, devices::Stage stage, Hints hints);

/// The scheduler that the pod will have once it is patched.
std::string_view scheduler_for(const devices::Pod& pod, const devices::Demand& demand, const World& world);

/// Refuses or warns of all that is wrong with one pod by itself, whatever else its namespace holds.
/// `queue` is for a workload that names one.
void judge_alone(const devices::Pod& pod, const Assessment& assessment, const World& world, Decision& decision,
                 const std::optional<std::string>& queue = std::nullopt);

}  // namespace gpugate::admission
