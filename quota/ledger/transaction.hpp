#pragma once

#include "quota/ledger/ledger.hpp"

namespace gpugate::quota {

/// One review's way through the ledgers of all its accounts, with no I/O. Each ledger guards its own limits, so
/// nothing is locked: the pod is reserved in one after another, and a refusal undoes what came before it.
class Transaction {
 public:
  struct Part {
    std::string ledger;  // its key
    ReservationRequest request;
  };

  /// Who is asking, and the version of the Namespace from which the accounts were found.
  struct Origin {
    std::string name_space;
    std::uint64_t namespace_version;
    std::string review;
  };

  /// Accounts that the request adds nothing to are left out.
  Transaction(const ReservationRequest& request, const Origin& origin, std::span<const Account> accounts);

  /// Puts the ledgers that are likely to refuse first, so that an ordinary refusal writes nothing.
  template <class LooksFull>
  void try_first(LooksFull looks_full) {
    if (parts_.size() > 1 && stops_at_refusal_) std::ranges::stable_partition(parts_, looks_full);
  }

  /// Null once it is over.
  [[nodiscard]] const Part* next() const;
  void answered(Verdict verdict);

  /// Once it is over: the parts that may have left a reservation which no pod will follow.
  [[nodiscard]] std::span<const Part> to_undo() const;
  [[nodiscard]] const Verdict& verdict() const { return verdict_; }

 private:
  [[nodiscard]] bool is_refused() const { return stops_at_refusal_ && verdict_.kind != Verdict::Kind::admitted; }

  std::vector<Part> parts_;
  std::size_t answers_ = 0;
  bool stops_at_refusal_;  // a dry run writes nothing, and a forced pod comes anyway
  Verdict verdict_;
};

}  // namespace gpugate::quota
