#include "api/quantity.hpp"

#include "harness.hpp"

using namespace gpugate;

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer names it
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const auto text = fuzz::as_text(data, size);
  if (const auto quantity = api::parse_quantity(text)) {
    const auto again = api::parse_quantity(std::to_string(quantity->value.value()));
    fuzz::expect(again && again->whole && again->value == quantity->value);
    fuzz::expect(quantity->thousandths <= quantity->value * 1000);
  }
  if (const auto share = api::parse_fraction(text)) fuzz::expect(share->of(40900) >= 0 && share->of(40900) < 40900);
  return 0;
}
