#pragma once

#include "webhook/admission/confinement.hpp"
#include "webhook/admission/evaluation.hpp"
#include "webhook/admission/room.hpp"

// Keeping a pod off the models that have no room for it.
namespace gpugate::admission {

struct Steering {
  Confinement confinement;
  api::Pod pod;           // with that applied
  Evaluation evaluation;  // of that pod, as a draft
  std::string summary;    // where it is kept, and by which limit
};

/// Whether a limit on models counts the pod, and the pod has a choice.
bool may_need_steering(const api::Pod& pod, const Evaluation& evaluation, const ClusterState& state);

/// Empty if the pod needs none, or if there is no certain way.
std::optional<Steering> find_steering(const api::Pod& pod, const Room& room);

/// Of the models that the request could land on, those on which no limit on models stops it.
Models models_with_room(const api::Pod& pod, const PricedRequest& priced, const Room& room);

/// All that it could land on.
Models models_of(const Evaluation& evaluation);
std::string models_text(const Models& models);

}  // namespace gpugate::admission
