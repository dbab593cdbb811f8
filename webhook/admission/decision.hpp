#pragma once

#include "base/json/field.hpp"
#include "devices/forecast/occupancy.hpp"
#include "quota/verdict.hpp"
#include "webhook/cache/cluster_state.hpp"

namespace gpugate::admission {

using cache::ClusterState;
using config::Mode;
using devices::PricedRequest;

/// When several things are wrong, the first of these is the reason.
enum class Reason : std::uint8_t {
  bad_request,
  invalid_request,
  policy_violation,
  never_fits,
  unknown_card_size,
  quota_exceeded,
  queue_exceeded,
  owner_held_back,
  unavailable,
};

inline constexpr std::array<std::string_view, 9> reason_names{"BadRequest",    "InvalidRequest",  "PolicyViolation",
                                                              "NeverFits",     "UnknownCardSize", "QuotaExceeded",
                                                              "QueueExceeded", "OwnerHeldBack",   "Unavailable"};

inline std::string_view name_of(Reason reason) { return reason_names.at(static_cast<std::size_t>(reason)); }

struct Refusal {
  Reason reason;
  std::string message;        // its first line stands alone
  bool is_steerable = false;  // sent again, the pod would be patched so as to fit
};

/// An object to be judged, from an AdmissionReview or a file.
struct Request {
  enum class Operation : std::uint8_t { create, update, other };

  std::string uid;
  std::string group;
  std::string kind;
  std::string name_space;
  Operation operation = Operation::create;
  bool dry_run = false;
  bool wants_forecast = false;
  Field object;
  Field old_object;
};

struct Decision {
  Mode mode = Mode::enforce;
  config::Lifted lifted;
  std::optional<Refusal> refusal;
  std::vector<std::string> warnings;
  std::string patch;  // RFC 6902 operations; empty if there are none

  /// Until this has been to the ledgers and `settle` or `steer` has been called, the decision is not final.
  std::optional<quota::ReservationRequest> reservation;
  std::optional<api::Pod> pod;         // a new one that wants it, so that a refusal can say what would fit
  bool may_fail_native_quota = false;  // by the watched quotas; see `foresee_native_refusal`

  // How the answer came about, for those who show it.
  std::vector<PricedRequest> priced;
  std::vector<quota::LimitCheck> checks;
  std::optional<devices::Allocation> allocation;
  bool is_steered = false;
  std::string outlook;  // the forecast, as a warning for a pod that is admitted

  [[nodiscard]] bool allowed() const { return !refusal || mode != Mode::enforce; }
  /// Keeps the refusal whose reason comes first, of those that no exemption lifts.
  void refuse(Reason reason, std::string message);
  void warn(std::string line);
  void warn(const std::vector<std::string>& lines);
  /// The warnings, with the refusal that the mode waived.
  [[nodiscard]] std::vector<std::string> all_warnings() const;
};

}  // namespace gpugate::admission
