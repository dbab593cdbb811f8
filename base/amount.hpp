#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <limits>

namespace gpugate {

/// A quantity that is never negative and never wraps: a sum too large for 64 bits stays at the maximum.
class Amount {
 public:
  constexpr Amount() = default;
  constexpr explicit Amount(std::int64_t value) : value_(std::max<std::int64_t>(value, 0)) {}

  static constexpr Amount largest() { return Amount(std::numeric_limits<std::int64_t>::max()); }
  [[nodiscard]] constexpr std::int64_t value() const { return value_; }
  [[nodiscard]] constexpr bool zero() const { return value_ == 0; }

  friend constexpr Amount operator+(Amount a, Amount b) {
    std::int64_t sum = 0;
    return __builtin_add_overflow(a.value_, b.value_, &sum) ? largest() : Amount(sum);
  }
  friend constexpr Amount operator*(Amount a, std::int64_t factor) {
    std::int64_t product = 0;
    return __builtin_mul_overflow(a.value_, Amount(factor).value_, &product) ? largest() : Amount(product);
  }
  /// Stops at zero. A saturated amount has lost its true value, so it stays saturated.
  friend constexpr Amount operator-(Amount a, Amount b) { return a == largest() ? a : Amount(a.value_ - b.value_); }
  constexpr Amount& operator+=(Amount other) { return *this = *this + other; }
  constexpr auto operator<=>(const Amount&) const = default;

 private:
  std::int64_t value_ = 0;
};

constexpr std::int64_t divide_up(std::int64_t value, std::int64_t by) {
  return (value / by) + (value % by > 0 ? 1 : 0);
}

constexpr Amount larger(Amount a, Amount b) { return std::max(a, b); }

}  // namespace gpugate
