#include "webhook/admission/quota_lint.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "webhook/admission/messages.hpp"

namespace gpugate::admission {
namespace {

using api::Quantity;
using quota::Dimension;
using quota::Limit;

std::optional<QuotaMistake> check_memory_amount(const Limit& limit, const std::string& text, bool is_budget) {
  const auto quantity = api::parse_quantity(text);
  if (limit.dimension != Dimension::memory || !quantity || quantity->value.zero()) return std::nullopt;
  const auto number = quantity->value.value();
  if (limit.unit_mib == 0) {
    if (quantity->suffix != Quantity::Suffix::plain && number >= api::bytes_per_mib) return std::nullopt;
    const auto mib = number < api::bytes_per_mib ? number : number / api::bytes_per_mib;
    return QuotaMistake{limit.key, true,
                        fmt::format("{} is {}, but it counts bytes and needs a unit", limit.key, excerpt(text)),
                        fmt::format("write {}Mi", mib), "WrongUnit"};
  }
  // No scheduler reads a budget.
  if (quantity->suffix == Quantity::Suffix::plain || (is_budget && quantity->suffix == Quantity::Suffix::bytes))
    return std::nullopt;
  const auto units = divide_up(number, api::bytes_per_mib * limit.unit_mib);
  const auto* reading = quantity->suffix == Quantity::Suffix::bytes
                            ? "gpugate takes it as a size, but HAMi's scheduler would take it as"
                            : "it counts";
  return QuotaMistake{
      limit.key, false,
      fmt::format("{} is {}: {} {} MiB", limit.key, excerpt(text), reading, (quantity->value * limit.unit_mib).value()),
      fmt::format("write {}", units), "WrongUnit"};
}

std::optional<QuotaMistake> check_native_key(const std::string& key, const devices::Catalog::ResourceUse& use) {
  // Kubernetes counts devices rightly. It is the figures for each device that it gets wrong.
  const auto [profile, value] = use;
  if (value == devices::Value::count || profile->left_alone) return std::nullopt;
  const auto& right = profile->resource(value == devices::Value::percentage ? devices::Value::memory : value);
  return QuotaMistake{key, false,
                      fmt::format("{} is enforced by Kubernetes, which neither multiplies by the GPU count nor "
                                  "resolves percentages",
                                  key),
                      fmt::format("use limits.{} instead", right)};
}

/// The key that limits a resource which some profile reads, or would if it were enabled.
std::optional<std::string> fix_for_resource(const std::string& resource, const config::Config& config) {
  const auto ask = [](std::string_view name) { return fmt::format("did you mean limits.{}?", excerpt(name)); };
  if (quota::limit_for("limits." + resource, config.known_limits)) return ask(resource);
  for (const auto& profile : config.catalog.all()) {
    for (const auto value : devices::all_values) {
      if (profile.resource(value) != resource) continue;
      if (!profile.enabled)
        return fmt::format("the profile {} is disabled; enable it, or remove the key", profile.name);
      const auto& right = config.catalog.find(profile.quota_of)
                              ->resource(value == devices::Value::percentage ? devices::Value::memory : value);
      if (quota::limit_for("limits." + right, config.known_limits)) return ask(right);
    }
  }
  return std::nullopt;
}

std::optional<QuotaMistake> check_other_key(const std::string& key, const config::Config& config) {
  constexpr std::size_t max_edits = 3;
  if (key.find('/') == std::string::npos) return std::nullopt;
  const auto native = match_wildcard("requests.*", key);
  const std::string resource(native.value_or(match_wildcard("limits.*", key).value_or(key)));
  if (native && config.catalog.reads(resource)) {
    const auto uses = config.catalog.uses_of(resource);
    return uses.empty() ? std::nullopt : check_native_key(key, uses.front());
  }
  if (native && config.catalog.is_stock(resource)) return std::nullopt;
  std::vector<std::string> known;
  // A key for a model is misspelt before the model's name, if at all.
  const auto dot = resource.find('.', resource.find('/'));
  const auto model = dot != std::string::npos ? resource.substr(dot + 1) : "MODEL";
  for (const auto& limit : config.known_limits) {
    const bool takes_a_model = limit.family.empty() && limit.key.ends_with('*');
    known.push_back(takes_a_model ? limit.key.substr(0, limit.key.size() - 1) + excerpt(model) : limit.key);
  }
  auto fix = native ? std::nullopt : fix_for_resource(resource, config);
  for (const auto& spelling : {resource, "limits." + resource}) {
    const auto guess = fix ? std::nullopt : nearest(spelling, known, max_edits);
    if (guess) fix = fmt::format("did you mean {}?", *guess);
  }
  // Kubernetes enforces an extended resource under "requests." alone.
  const auto domain = resource.substr(0, resource.find('/') + 1);
  std::erase_if(known, [&](const std::string& other) {
    return !other.starts_with(domain) && !other.starts_with("limits." + domain);
  });
  std::ranges::stable_partition(known, [&](const std::string& other) {
    const auto limit = quota::limit_for(other, config.known_limits);
    return !limit || limit->models.empty() || other.ends_with("." + model);
  });
  if (!fix && !native && !known.empty()) fix = "the keys are " + listed(std::move(known));
  if (!fix) return std::nullopt;
  return QuotaMistake{key, false, fmt::format("{} limits no GPU", excerpt(key)), std::move(*fix)};
}

/// Nothing but gpugate enforces a budget, so every key that it does not know is a mistake.
QuotaMistake check_budget_key(const std::string& key, const config::Config& config) {
  const auto near_miss = check_other_key(std::string(match_wildcard("requests.*", key).value_or(key)), config);
  return {key, false, fmt::format("{} limits no GPU", excerpt(key)),
          near_miss ? near_miss->fix : "a budget counts GPUs alone, so put it in a ResourceQuota"};
}

std::optional<QuotaMistake> check_models(const Limit& limit, const devices::Inventory& inventory) {
  if (limit.models.empty()) return std::nullopt;
  std::vector<std::string> known;
  for (const auto& product : inventory.products()) {
    if (limit.names(product)) return std::nullopt;
    known.push_back(excerpt(product));
  }
  return QuotaMistake{limit.key, false, fmt::format("{} names a model that no card has", excerpt(limit.key)),
                      known.empty() ? "no node or pool names any model" : "the models are " + listed(std::move(known)),
                      "UnknownModel"};
}

}  // namespace

std::vector<QuotaMistake> lint_quota(const quota::Quota& quota, const ClusterState& state) {
  constexpr std::size_t most_keys = 256;
  const bool is_budget = quota.noun == quota::budget_noun;
  std::vector<QuotaMistake> mistakes;
  std::size_t keys = 0;
  for (const auto& [key, text] : quota.hard) {
    if (++keys > most_keys) break;
    std::optional<QuotaMistake> mistake;
    if (const auto known = quota::limit_for(key, state.config->known_limits)) {
      mistake = check_memory_amount(*known, text, is_budget);
      if (!mistake) mistake = check_models(*known, state.nodes.inventory());
    } else {
      mistake = is_budget ? check_budget_key(key, *state.config) : check_other_key(key, *state.config);
    }
    if (mistake) mistakes.push_back(std::move(*mistake));
  }
  return mistakes;
}

void validate_quota(const Request& request, const ClusterState& state, Decision& decision) {
  auto quota = quota::read_quota(request.object, state.config->known_limits);
  if (request.kind == api::budget_kind().name) {
    quota.noun = quota::budget_noun;
    api::read_namespace_selector(request.object);
  }
  const auto& hard = quota.hard;
  const auto before = request.old_object["spec"]["hard"].string_map();
  for (const auto& mistake : lint_quota(quota, state)) {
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
