#pragma once

#include <string>

#include "base/amount.hpp"

namespace gpugate::devices {

/// What something takes of the accelerators.
struct Charge {
  Amount devices;
  Amount memory_mib;
  Amount cores;    // in the dialect's own unit
  Amount compute;  // the same cores, in percent of a card

  template <class Combine>
  static constexpr Charge each(const Charge& a, const Charge& b, Combine combine) {
    return {combine(a.devices, b.devices), combine(a.memory_mib, b.memory_mib), combine(a.cores, b.cores),
            combine(a.compute, b.compute)};
  }
  friend constexpr Charge operator+(const Charge& a, const Charge& b) {
    return each(a, b, [](Amount x, Amount y) { return x + y; });
  }
  friend constexpr Charge operator-(const Charge& a, const Charge& b) {
    return each(a, b, [](Amount x, Amount y) { return x - y; });
  }
  /// The larger of the two in each dimension.
  friend constexpr Charge larger(const Charge& a, const Charge& b) {
    return each(a, b, [](Amount x, Amount y) { return std::max(x, y); });
  }
  friend constexpr Charge smaller(const Charge& a, const Charge& b) {
    return each(a, b, [](Amount x, Amount y) { return std::min(x, y); });
  }
  auto operator<=>(const Charge&) const = default;
};

/// The most that a request could take of the cards of one model.
struct ModelCharge {
  std::string model;  // empty for cards whose node names none
  Charge charge;
  bool sized = true;
};

}  // namespace gpugate::devices
