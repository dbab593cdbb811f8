#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/amount.hpp"

namespace gpugate::api {

inline constexpr std::int64_t bytes_per_mib = std::int64_t{1} << 20U;
inline constexpr std::int64_t mib_per_gib = 1024;

/// A Kubernetes quantity. As in Kubernetes, it is first rounded up to thousandths.
struct Quantity {
  enum class Suffix : std::uint8_t {
    plain,    // none, an exponent, or m, u, n, k: forms that the API server gives to bare numbers
    decimal,  // M, G, T, P, E
    kibi,     // Ki
    bytes,    // Mi, Gi, Ti, which plainly mean a size in bytes
    vast,     // Pi, Ei
  };

  Amount value;  // the magnitude, rounded up
  Amount thousandths;
  bool negative = false;
  bool whole = true;
  Suffix suffix = Suffix::plain;
};

std::optional<Quantity> parse_quantity(std::string_view text);

/// An exact part of a card.
struct Share {
  std::int64_t numerator = 1;
  std::int64_t denominator = 1;

  /// Multiplies first and rounds down last.
  [[nodiscard]] std::int64_t of(std::int64_t whole) const;
  bool operator==(const Share&) const = default;
};

/// A number as Go's ParseFloat spells it, if it lies strictly between 0 and 1. Decimals stay exact.
std::optional<Share> parse_fraction(std::string_view text);

}  // namespace gpugate::api
