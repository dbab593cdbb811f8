#pragma once

#include <set>

#include "webhook/admission/decision.hpp"

// The ways in which a pod can be kept to some models. None is certain until the changed pod has been priced.
namespace gpugate::admission {

using Models = std::set<std::string>;

struct Confinement {
  std::optional<api::Requirement> label;                          // of its node
  std::map<std::string, std::optional<std::string>> annotations;  // empty to remove

  [[nodiscard]] api::Pod applied_to(api::Pod pod) const;
  void add_to(devices::Edits& edits, const api::Pod& pod) const;
};

/// Those that shut out the fewest nodes of these models come first.
std::vector<Confinement> confinements(const api::Pod& pod, const devices::PodRequest& request, const Models& allowed,
                                      const devices::Inventory& inventory);

/// Removes the selectors, affinity and annotations by which the pod picks a model, and returns what they were.
std::vector<std::string> drop_choice_of_model(api::Pod& pod, const devices::Profile& profile);

}  // namespace gpugate::admission
