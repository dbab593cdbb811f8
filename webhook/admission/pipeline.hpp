#pragma once

#include "webhook/admission/decision.hpp"

// The one admission pipeline. `serve` and `check` both call it. An object of the wrong shape throws FieldError.
namespace gpugate::admission {

/// Patches a new pod. It never refuses: that is for `validate`, which sees the final pod. If the decision wants a
/// reservation, which is a dry run, take that to the ledgers and then call `steer`.
Decision mutate(const Request& request, const ClusterState& state);

/// Keeps the pod off the models that have no room. What the verdict does not say is taken from the watches.
void steer(Decision& decision, const quota::Verdict& verdict, const ClusterState& state);

/// Judges a pod, a workload, a quota or a budget. If the decision wants a reservation, take that to the ledgers and
/// then call `settle`.
Decision validate(const Request& request, const ClusterState& state);

/// Refuses the pod if Kubernetes' own quota will, so that it reserves nothing. It is for before the ledger, and wants
/// quotas that were read just now: watched ones can lag behind a raised limit or a deleted pod.
void foresee_native_refusal(Decision& decision, std::span<const quota::Quota> quotas);

void settle(Decision& decision, quota::Verdict verdict, const ClusterState& state);
/// The same with no ledger: the reservation, if there is one, is weighed against the pods that are known, and not kept.
void settle_from_memory(Decision& decision, std::string_view name_space, const ClusterState& state);

/// Whether `validate` has anything to say about such objects.
bool is_judged(std::string_view group, std::string_view kind);

}  // namespace gpugate::admission
