#include "quota/ledger/ledger.hpp"

namespace gpugate::quota {

bool is_extended(const Consumer& reservation) {
  return !reservation.review.empty() || std::ranges::any_of(reservation.usage, [](const FamilyCharge& line) {
    return line.family.starts_with(model_family);
  });
}

std::size_t Ledger::load() const {
  constexpr std::size_t plain_bytes = (std::size_t{1} << 20U) / ledger_capacity;
  constexpr std::size_t figures_bytes = 56;
  auto load = reservations.size();
  for (const auto& reservation : reservations) {
    if (!is_extended(reservation)) continue;
    std::size_t bytes = 0;
    for (const auto& line : reservation.usage) bytes += line.family.size() + figures_bytes;
    load += 1 + (bytes / (plain_bytes / 2));
  }
  return load;
}

}  // namespace gpugate::quota
