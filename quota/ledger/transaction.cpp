#include "quota/ledger/transaction.hpp"

namespace gpugate::quota {
namespace {

/// Without them, the ledger of plain quotas stays in format 1.
void drop_unlimited_models(Usage& usage, const Account& account) {
  std::erase_if(usage, [&](const FamilyCharge& line) {
    const auto counts_it = [&](const Quota& /*quota*/, const Limit& limit) { return limit.counts(line.family); };
    return line.family.starts_with(model_family) && !any_limit({&account, 1}, counts_it);
  });
}

}  // namespace

Transaction::Transaction(const ReservationRequest& request, const Origin& origin, std::span<const Account> accounts)
    : stops_at_refusal_(!request.dry_run && !request.forced) {
  for (const auto& account : accounts) {
    if (!is_limited(request, {&account, 1})) continue;
    auto& part = parts_.emplace_back(Part{origin.name_space, request});
    drop_unlimited_models(part.request.consumer.usage, account);
    if (account.budget_uid.empty()) continue;
    part.ledger = std::string(budget_key_prefix).append(account.budget_uid);
    part.request.consumer.name = qualified_name(origin.name_space, request.consumer.name);
    part.request.namespace_version = origin.namespace_version;
  }
  for (auto& part : parts_) {
    const bool is_plain = parts_.size() == 1 && !part.ledger.starts_with(budget_key_prefix);
    if (!is_plain) part.request.consumer.review = short_id(origin.review);
  }
}

const Transaction::Part* Transaction::next() const {
  return answers_ < parts_.size() && !is_refused() ? &parts_[answers_] : nullptr;
}

void Transaction::answered(Verdict verdict) {
  ++answers_;
  verdict_.join(std::move(verdict));
}

std::span<const Transaction::Part> Transaction::to_undo() const {
  if (!is_refused() || parts_.front().request.consumer.review.empty()) return {};
  // A write that timed out may land all the same.
  return std::span(parts_).first(verdict_.kind == Verdict::Kind::unavailable ? answers_ : answers_ - 1);
}

}  // namespace gpugate::quota
