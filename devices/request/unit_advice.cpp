#include "devices/request/unit_advice.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/case_conv.hpp>

#include "base/text.hpp"
#include "devices/request/container_readers.hpp"

namespace gpugate::devices {
namespace {

/// "50%", and a fraction of one: 0.5, which the API server passes on as 500m.
std::optional<std::int64_t> percent_meant(std::string_view text) {
  if (trim(text).ends_with('%')) {
    const auto percent = parse_percentage(text);
    return percent > 0 ? percent : std::nullopt;
  }
  const auto quantity = api::parse_quantity(text);
  if (!quantity || quantity->negative || quantity->whole || quantity->value > Amount(1)) return std::nullopt;
  return divide_up(quantity->thousandths.value(), 10);
}

std::string share_advice(const PodRequest& pod_request, Value value, std::int64_t percent) {
  const auto& profile = *pod_request.profile;
  const auto& percentage = profile.resource(Value::percentage);
  const auto& fraction = pod_request.host->keys.shares.fraction;
  std::string advice;
  if (value == Value::cores) {
    advice =
        fmt::format("write {}: {}", profile.resource(value), divide_up(percent * profile.units.cores_per_device, 100));
  } else if (!fraction.empty() && percent < 100) {
    advice = fmt::format("write the annotation {}: \"0.{:02}\" in its place", fraction, percent);
  } else if (percentage.empty() || pod_request.service != Service::own) {
    return {};
  } else if (value == Value::count) {
    advice = fmt::format("write {}: 1 and {}: {}", profile.resource(value), percentage, percent);
  } else {
    advice = fmt::format("write {}: {}{}", percentage, percent, value == Value::memory ? " in its place" : "");
  }
  return fmt::format("; for {}% of a card, {}", percent, advice);
}

/// People write 4GB, 4G or 4 gib for 4 GiB, and 500m or 500MB for 500 MiB.
std::vector<std::int64_t> sizes_meant(std::string_view text) {
  constexpr std::int64_t too_small_to_use = 100;
  const auto unit_at = std::min(text.find_first_not_of("0123456789."), text.size());
  const auto number = api::parse_quantity(text.substr(0, unit_at));
  const auto unit = boost::to_lower_copy(std::string(trim(text.substr(unit_at))));
  if (!number) return {};
  const auto as_gib = divide_up((number->thousandths * api::mib_per_gib).value(), 1000);
  if (includes(std::array{"g", "gb", "gi", "gib"}, unit)) return {as_gib};
  if (!includes(std::array{"m", "mb", "mi", "mib"}, unit)) return {};
  if (number->value < Amount(too_small_to_use)) return {number->value.value(), as_gib};
  return {number->value.value()};
}

std::string size_advice(const Profile& profile, std::string_view text) {
  std::string advice;
  const auto offer = [&](std::string_view meaning, std::int64_t mib) {
    if (mib < 1 || mib >= implausible_mib) return;
    advice +=
        fmt::format("; {}, write {}: {}", meaning, profile.resource(Value::memory), divide_up(mib, profile.unit_mib()));
  };
  const auto sizes = sizes_meant(text);
  for (const auto mib : sizes) {
    offer(mib % api::mib_per_gib == 0 ? fmt::format("for {} GiB", mib / api::mib_per_gib)
                                      : fmt::format("for {} MiB", mib),
          mib);
  }
  const auto quantity = api::parse_quantity(text);
  if (!quantity) return advice;
  const auto number = quantity->value.value();
  if (const auto mib = divide_up(number, api::bytes_per_mib); mib > 1 && !includes(sizes, mib)) {
    offer("if you meant bytes", mib);
  } else if (quantity->suffix == api::Quantity::Suffix::kibi) {
    offer(fmt::format("if you meant {} of them", number), (quantity->value * profile.unit_mib()).value());
  }
  return advice;
}

}  // namespace

std::string unit_advice(const PodRequest& pod_request, Value value, std::string_view text) {
  auto advice = value == Value::memory ? size_advice(*pod_request.profile, text) : "";
  if (const auto percent = percent_meant(text)) advice += share_advice(pod_request, value, *percent);
  const auto quantity = api::parse_quantity(text);
  if (!advice.empty() || !quantity || quantity->whole) return advice;
  return fmt::format("; write {}: {}", pod_request.profile->resource(value), quantity->value.value());
}

}  // namespace gpugate::devices
