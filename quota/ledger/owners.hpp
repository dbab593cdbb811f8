#pragma once

#include "quota/ledger/ledger.hpp"

namespace gpugate::quota {

/// A create can fail after our answer, and nothing tells us. A controller then retries under new names, and would
/// soon reserve everything. This keeps it from scarce room, by what became of its earlier pods.
class OwnerBrake {
 public:
  explicit OwnerBrake(Timing timing) : timing_(timing) {}

  /// A reservation of the owner's whose pod has not been seen.
  struct Unseen {
    Time noticed;
    std::optional<Time> missing;  // when a lookup last found no such pod
  };

  void pod_appeared(const std::string& owner, Time reserved);
  void pod_unseen(const std::string& owner, Time reserved, Time now);
  void forget_the_past(Time now);

  /// Admitted, waiting or held back. For a request that leaves ample room there is no need to ask.
  [[nodiscard]] Verdict::Kind judge(const std::string& owner, std::span<const Unseen> unseen, std::size_t live_pods,
                                    Time now) const;

 private:
  struct Record {
    Time proven = Time::min();  // when the latest pod that did appear was reserved
    Time rests_until = Time::min();
  };

  Timing timing_;
  ByName<Record> records_;
};

/// Whether every limit keeps most of its room free, even if this pod and all that are reserved never come.
bool leaves_ample_room(const Verdict& verdict, const Ledger& ledger);

}  // namespace gpugate::quota
