#include "quota/quota.hpp"

#include <fmt/format.h>

#include <utility>

#include "api/quantity.hpp"
#include "base/text.hpp"
#include "devices/inventory/registers.hpp"

namespace gpugate::quota {

using api::Quantity;
using devices::Value;

ScopeFacts scope_facts(const api::Pod& pod) {
  return {pod.has_deadline, pod.best_effort, pod.cross_namespace_affinity, pod.priority_class};
}

Amount Limit::of(const Charge& charge) const {
  switch (dimension) {
    case Dimension::devices:
      return charge.devices;
    case Dimension::memory:
      return charge.memory_mib;
    case Dimension::cores:
      return charge.cores;
    case Dimension::compute:
      break;
  }
  return charge.compute;
}

bool Limit::counts(std::string_view other) const {
  if (models.empty()) return family.empty() ? !repeats_a_charge(other) : family == other;
  return other.starts_with(model_family) && names(other.substr(alternatives_of(other).size()));
}

bool Limit::names(std::string_view product) const {
  return std::ranges::any_of(models, [&](const std::string& model) { return has_words(product, model); });
}

Amount Limit::of(const Usage& usage) const {
  Amount sum;
  Amount dearest;
  std::string_view alternatives;
  for (const auto& line : usage) {
    if (!counts(line.family)) continue;
    if (alternatives.empty() || !line.family.starts_with(alternatives)) sum += std::exchange(dearest, {});
    alternatives = alternatives_of(line.family);
    dearest = std::max(dearest, of(line.charge));
  }
  return sum + dearest;
}

std::string Limit::shown(Amount amount) const {
  if (dimension != Dimension::memory) return std::to_string(amount.value());
  if (unit_mib == 0) return std::to_string(amount.value()) + "Mi";
  return std::to_string(divide_up(amount.value(), unit_mib));
}

std::vector<Limit> known_limits(const devices::Catalog& catalog, const ModelUnions& unions) {
  const std::vector<Limit> of_every_pod{{"gpugate.io/memory", Dimension::memory, {}, 0, {}},
                                        {"gpugate.io/cores", Dimension::compute, {}, 0, {}},
                                        {"gpugate.io/devices", Dimension::devices, {}, 0, {}}};
  auto limits = of_every_pod;
  for (const auto& whole : of_every_pod) {
    for (const auto& [name, models] : unions)
      limits.push_back({whole.key + "." + name, whole.dimension, {}, 0, {}, models});
    limits.push_back({whole.key + ".*", whole.dimension, {}, 0, {}});
  }
  for (const auto& profile : catalog.all()) {
    if (!includes(catalog.enabled(), &profile) &&
        std::ranges::none_of(catalog.enabled(), [&](const auto* other) { return other->quota_of == profile.name; })) {
      continue;
    }
    const auto add = [&](Value value, Dimension dimension) {
      if (profile.resource(value).empty() || profile.quota_of != profile.name) return;
      limits.push_back({"limits." + profile.resource(value), dimension, profile.name, profile.unit_mib(), {}});
    };
    add(Value::memory, Dimension::memory);
    add(Value::cores, Dimension::cores);
    if (!profile.units.count_is_slice_width) add(Value::count, Dimension::devices);
    if (const auto& prefix = profile.keys.slice_prefix; !prefix.empty()) {
      limits.push_back({"limits." + prefix + "*", Dimension::devices, std::string(slice_family) + prefix, 0, {}});
    }
  }
  return limits;
}

std::optional<Limit> limit_for(std::string_view key, std::span<const Limit> known) {
  for (const auto& pattern : known) {
    const auto name = match_wildcard(pattern.key, key);
    if (!name) continue;
    auto limit = pattern;
    limit.key = key;
    if (!pattern.key.ends_with('*')) return limit;
    if (pattern.family.empty()) {
      // A name with no word in it would match every card.
      if (has_words("", *name)) continue;
      limit.models.emplace_back(*name);
    } else {
      if (const auto slice = devices::parse_slice_name(*name); slice.width == 0 || slice.gib == 0) continue;
      limit.family += *name;
    }
    return limit;
  }
  return std::nullopt;
}

std::optional<Limit> with_amount(Limit limit, std::string_view text) {
  const auto quantity = api::parse_quantity(text);
  if (!quantity || quantity->negative) return std::nullopt;
  limit.hard = quantity->value - Amount(quantity->whole ? 0 : 1);
  if (limit.dimension != Dimension::memory) return limit;
  const auto number = limit.hard.value();
  if (limit.unit_mib == 0) {
    limit.hard = Amount(number / api::bytes_per_mib);
  } else if (quantity->suffix == Quantity::Suffix::bytes) {
    limit.hard = Amount(divide_up(number, api::bytes_per_mib * limit.unit_mib)) * limit.unit_mib;
    limit.unit_mib = 0;
  } else {
    limit.hard = limit.hard * limit.unit_mib;
  }
  return limit;
}

Quota read_quota(const Field& object, std::span<const Limit> known) {
  Quota quota{api::read_resource_quota(object), {}};
  for (const auto& pattern : known) {
    for (const auto& [key, text] : quota.hard) {
      const auto unset = limit_for(key, {&pattern, 1});
      if (unset && std::ranges::count(quota.limits, key, &Limit::key) > 0) continue;
      auto limit = unset ? with_amount(*unset, text) : std::nullopt;
      if (limit) {
        quota.limits.push_back(std::move(*limit));
      } else if (unset) {
        object["spec"]["hard"][key].fail(fmt::format("expected a quantity of 0 or more, found \"{}\"", excerpt(text)));
      }
    }
  }
  return quota;
}

bool has_gpu_limit(std::span<const Quota> quotas) {
  return std::ranges::any_of(quotas, [](const Quota& quota) { return !quota.limits.empty(); });
}

bool Quota::covers(const ScopeFacts& facts) const {
  return std::ranges::all_of(scopes, [&](const api::Requirement& scope) {
    if (scope.key == "PriorityClass")
      return scope.accepts(facts.priority_class.empty() ? nullptr : &facts.priority_class);
    if (scope.key == "Terminating") return facts.terminating;
    if (scope.key == "NotTerminating") return !facts.terminating;
    if (scope.key == "BestEffort") return facts.best_effort;
    if (scope.key == "NotBestEffort") return !facts.best_effort;
    return scope.key == "CrossNamespacePodAffinity" && facts.cross_namespace_affinity;
  });
}

}  // namespace gpugate::quota
