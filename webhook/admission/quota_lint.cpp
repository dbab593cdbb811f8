#include "webhook/admission/quota_lint.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace gpugate::admission {
namespace {

using api::Quantity;
using quota::Dimension;
using quota::Limit;

std::optional<QuotaMistake> check_memory_amount(const Limit& limit, const std::string& text) {
  const auto quantity = api::parse_quantity(text);
  if (limit.dimension != Dimension::memory || !quantity || quantity->value.zero()) return std::nullopt;
  const auto number = quantity->value.value();
  if (limit.unit_mib == 0) {
    if (quantity->suffix != Quantity::Suffix::plain && number >= api::bytes_per_mib) return std::nullopt;
    const auto mib = number < api::bytes_per_mib ? number : number / api::bytes_per_mib;
    return QuotaMistake{limit.key, true,
                        fmt::format("{} is {}, but it counts bytes and needs a unit", limit.key, excerpt(text)),
                        fmt::format("write {}Mi", mib)};
  }
  if (quantity->suffix == Quantity::Suffix::plain) return std::nullopt;
  const auto units = divide_up(number, api::bytes_per_mib * limit.unit_mib);
  const auto* reading = quantity->suffix == Quantity::Suffix::bytes
                            ? "gpugate takes it as a size, but HAMi's scheduler would take it as"
                            : "it counts";
  return QuotaMistake{
      limit.key, false,
      fmt::format("{} is {}: {} {} MiB", limit.key, excerpt(text), reading, (quantity->value * limit.unit_mib).value()),
      fmt::format("write {}", units)};
}

std::optional<QuotaMistake> check_other_key(const std::string& key, const config::Config& config) {
  constexpr std::string_view requests = "requests.";
  constexpr std::size_t max_edits = 3;
  if (key.find('/') == std::string::npos) return std::nullopt;
  const bool native = key.starts_with(requests);
  const auto resource = native ? key.substr(requests.size()) : key;
  if (const auto uses = config.catalog.uses_of(resource); native && !uses.empty()) {
    // Kubernetes counts devices rightly. It is the figures for each device that it gets wrong.
    const auto [profile, value] = uses.front();
    if (value == devices::Value::count) return std::nullopt;
    const auto& right = profile->resource(value == devices::Value::percentage ? devices::Value::memory : value);
    return QuotaMistake{key, false,
                        fmt::format("{} is enforced by Kubernetes, which neither multiplies by the GPU count nor "
                                    "resolves percentages",
                                    key),
                        fmt::format("use limits.{} instead", right)};
  }
  std::vector<std::string> known(config.known_limits.size());
  std::ranges::transform(config.known_limits, known.begin(), &Limit::key);
  std::optional<std::string> guess;
  const auto bare = resource.starts_with("limits.") ? resource.substr(resource.find('.') + 1) : resource;
  if (const auto uses = config.catalog.uses_of(bare);
      !uses.empty() && uses.front().value == devices::Value::percentage) {
    guess = "limits." + uses.front().profile->resource(devices::Value::memory);
  }
  for (const auto& spelling : {bare, resource, "limits." + bare}) {
    if (!guess) guess = nearest(spelling, known, max_edits);
  }
  if (!guess) return std::nullopt;
  return QuotaMistake{key, false, fmt::format("{} limits no GPU", excerpt(key)),
                      fmt::format("did you mean {}?", *guess)};
}

}  // namespace

std::vector<QuotaMistake> lint_quota(const StringMap& hard, const config::Config& config) {
  constexpr std::size_t most_keys = 256;
  std::vector<QuotaMistake> mistakes;
  std::size_t keys = 0;
  for (const auto& [key, text] : hard) {
    if (++keys > most_keys) break;
    const auto known = std::ranges::find(config.known_limits, key, &Limit::key);
    auto mistake =
        known != config.known_limits.end() ? check_memory_amount(*known, text) : check_other_key(key, config);
    if (mistake) mistakes.push_back(std::move(*mistake));
  }
  return mistakes;
}

void validate_quota(const Request& request, const config::Config& config, Decision& decision) {
  const auto hard = quota::read_quota(request.object, config.known_limits).hard;
  const auto before = request.old_object["spec"]["hard"].string_map();
  for (const auto& mistake : lint_quota(hard, config)) {
    auto text = mistake.problem + "; " + mistake.fix;
    // An old mistake must not block an edit to something else.
    if (mistake.refused && hard.value(mistake.key) != before.value(mistake.key)) {
      decision.refuse(Reason::invalid_request, std::move(text));
    } else {
      decision.warn(std::move(text));
    }
  }
}

}  // namespace gpugate::admission
