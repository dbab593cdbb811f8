#include "api/quantity.hpp"

#include <array>
#include <charconv>
#include <cmath>

#include "base/text.hpp"

namespace gpugate::api {
namespace {

__extension__ using Wide = unsigned __int128;

constexpr std::int64_t quintillion = 1'000'000'000'000'000'000;

/// digits x 10^exponent, and a little more if digits were cut off.
struct Decimal {
  Wide digits = 0;
  std::int64_t exponent = 0;
  bool cut_off = false;
  bool negative = false;
};

bool take_sign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  return negative;
}

/// Reads a sign, digits and a point from the front of the text.
std::optional<Decimal> take_decimal(std::string_view& text) {
  Decimal number;
  number.negative = take_sign(text);
  bool any_digit = false;
  bool after_point = false;
  for (; !text.empty(); text.remove_prefix(1)) {
    const char c = text.front();
    if (c == '.' && !after_point) {
      after_point = true;
      continue;
    }
    if (c < '0' || c > '9') break;
    any_digit = true;
    if (number.digits < quintillion) {
      number.digits = number.digits * 10 + static_cast<unsigned>(c - '0');
    } else {
      number.cut_off |= c != '0';
      ++number.exponent;
    }
    if (after_point) --number.exponent;
  }
  return any_digit ? std::optional(number) : std::nullopt;
}

std::optional<std::int64_t> parse_exponent(std::string_view text) {
  if (!text.starts_with('e') && !text.starts_with('E')) return std::nullopt;
  text.remove_prefix(1);
  const bool negative = take_sign(text);
  const auto size = parse_digits(text);
  if (!size) return std::nullopt;
  return std::min(*size, quintillion) * (negative ? -1 : 1);
}

/// The number as an integer, rounded down and capped far above 64 bits. Sets `cut_off` if anything was lost.
Wide integer_part(Decimal& number) {
  constexpr Wide cap = Wide{quintillion} * quintillion;
  Wide value = number.digits;
  for (auto left = number.exponent; left > 0 && value != 0 && value < cap; --left) value *= 10;
  for (auto left = number.exponent; left < 0 && value != 0; ++left) {
    number.cut_off |= value % 10 != 0;
    value /= 10;
  }
  return value;
}

Amount saturated(Wide value) {
  return Amount(static_cast<std::int64_t>(std::min(value, static_cast<Wide>(Amount::largest().value()))));
}

struct Scale {
  std::string_view suffix;
  int power_of_ten;
  unsigned power_of_two;
  Quantity::Suffix kind;
};

using enum Quantity::Suffix;
constexpr std::array<Scale, 16> scales{{
    {"", 0, 0, plain},
    {"k", 3, 0, plain},
    {"m", -3, 0, plain},
    {"u", -6, 0, plain},
    {"n", -9, 0, plain},
    {"M", 6, 0, decimal},
    {"G", 9, 0, decimal},
    {"T", 12, 0, decimal},
    {"P", 15, 0, decimal},
    {"E", 18, 0, decimal},
    {"Ki", 0, 10, kibi},
    {"Mi", 0, 20, bytes},
    {"Gi", 0, 30, bytes},
    {"Ti", 0, 40, bytes},
    {"Pi", 0, 50, vast},
    {"Ei", 0, 60, vast},
}};

std::optional<Share> parse_hex_fraction(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, std::chars_format::hex);
  const bool has_exponent = text.find_first_of("pP") != std::string_view::npos;
  if (error != std::errc{} || end != text.end() || !has_exponent) return std::nullopt;
  if (std::isnan(value) || value <= 0 || value >= 1) return std::nullopt;
  constexpr int bits = 60;
  return Share{static_cast<std::int64_t>(std::ldexp(value, bits)), std::int64_t{1} << bits};
}

}  // namespace

std::optional<Quantity> parse_quantity(std::string_view text) {
  auto number = take_decimal(text);
  if (!number) return std::nullopt;
  Quantity quantity;
  if (const auto* scale = std::ranges::find(scales, text, &Scale::suffix); scale != scales.end()) {
    number->digits <<= scale->power_of_two;
    number->exponent += scale->power_of_ten;
    quantity.suffix = scale->kind;
  } else if (const auto exponent = parse_exponent(text)) {
    number->exponent += *exponent;
  } else {
    return std::nullopt;
  }
  number->exponent += 3;
  Wide thousandths = integer_part(*number);
  if (number->cut_off) ++thousandths;
  quantity.thousandths = saturated(thousandths);
  quantity.value = saturated((thousandths + 999) / 1000);
  quantity.whole = thousandths % 1000 == 0 || quantity.value == Amount::largest();
  quantity.negative = number->negative && thousandths != 0;
  return quantity;
}

std::int64_t Share::of(std::int64_t whole) const {
  return saturated(static_cast<Wide>(whole) * static_cast<Wide>(numerator) / static_cast<Wide>(denominator)).value();
}

std::optional<Share> parse_fraction(std::string_view text) {
  if (text.starts_with("0x") || text.starts_with("0X")) return parse_hex_fraction(text.substr(2));
  auto number = take_decimal(text);
  if (!number || number->negative || number->digits == 0) return std::nullopt;
  const auto exponent = text.empty() ? 0 : parse_exponent(text);
  if (!exponent) return std::nullopt;
  number->exponent += *exponent + 18;
  const Wide numerator = integer_part(*number);
  if (numerator >= quintillion) return std::nullopt;
  return Share{static_cast<std::int64_t>(numerator), quintillion};
}

}  // namespace gpugate::api
