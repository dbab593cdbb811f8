#include "api/quantity.hpp"

#include "catch.hpp"

namespace gpugate::api {

TEST_CASE("quantities follow the whole Kubernetes grammar") {
  constexpr auto most = Amount::largest().value();
  struct Row {
    std::string text;
    std::int64_t value;
    bool whole = true;
  };
  const std::vector<Row> rows{
      {"3k", 3000},
      {"1M", 1'000'000},
      {"1e3", 1000},
      {"10E3", 10'000},
      {"+5", 5},
      {"007", 7},
      {"1.5Gi", 1610612736},
      {"2000m", 2},
      {"1.0", 1},
      {"0.9999", 1},
      {".5k", 500},
      {"5.", 5},
      {"500m", 1, false},
      {"1n", 1, false},
      {"1e-99999", 1, false},
      {"0e99999999999", 0},
      {"1e30", most},
      {"10E", most},
      {"100Ei", most},
      {"9223372036854775807", most},
      {"9223372036854775806", most - 1},
  };
  for (const auto& row : rows) {
    INFO(row.text);
    const auto quantity = parse_quantity(row.text).value_or(Quantity{.value = Amount(123), .thousandths = {}});
    CHECK(quantity.value.value() == row.value);
    CHECK(quantity.whole == row.whole);
  }
  for (const auto* text : {"", "k", "1K", "4GB", "1 ", " 1", "1e", "1e1.5", "1.2.3", "--1", "NaN", "0x10", "."}) {
    INFO(text);
    CHECK_FALSE(parse_quantity(text));
  }
}

TEST_CASE("fractions are exact decimals") {
  const std::vector<std::pair<std::string, std::int64_t>> rows{{"0.57", 23313},  {".5", 20450},
                                                               {"5e-1", 20450},  {"0x1p-1", 20450},
                                                               {"0.333", 13619}, {"0.99999999999999999999999", 40899}};
  for (const auto& [text, mib] : rows) {
    INFO(text);
    CHECK(parse_fraction(text).value_or(Share{}).of(40900) == mib);
  }
  for (const auto* text : {"0", "1", "1.0", "-0.5", "NaN", "Inf", " 0.5", "0.5 ", "500m", "0x0.8", "", "1e400"}) {
    INFO(text);
    CHECK_FALSE(parse_fraction(text));
  }
}

TEST_CASE("amounts neither wrap nor go negative") {
  CHECK(Amount::largest() + Amount(1) == Amount::largest());
  CHECK(Amount(std::int64_t{1} << 40U) * (std::int64_t{1} << 40U) == Amount::largest());
  CHECK(Amount(3) - Amount(5) == Amount(0));
  CHECK(Amount::largest() - Amount(5) == Amount::largest());
  CHECK(Amount(-1) == Amount(0));
}

}  // namespace gpugate::api
