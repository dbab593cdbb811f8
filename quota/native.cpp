#include "quota/native.hpp"

#include "api/quantity.hpp"

namespace gpugate::quota {
namespace {

Amount thousandths(std::string_view text) {
  const auto quantity = api::parse_quantity(text);
  return quantity ? quantity->thousandths : Amount();
}

/// The resource that a key counts, such as cpu for requests.cpu, limits.cpu or cpu itself.
std::string_view resource_of(std::string_view key) {
  for (const std::string_view prefix : {"limits.", "requests."}) {
    if (key.starts_with(prefix)) return key.substr(prefix.size());
  }
  return key;
}

Amount requested(const api::Pod& pod, std::string_view key) {
  if (key == "pods" || key == "count/pods") return thousandths("1");
  // Extended resources are enforced under "requests." alone.
  if (!key.starts_with("requests.") && key.find('/') != std::string_view::npos) return {};
  const bool of_limits = key.starts_with("limits.");
  const auto resource = resource_of(key);
  if (const auto* whole = (of_limits ? pod.limits : pod.requests).find(resource)) return thousandths(*whole);

  api::Peak<Amount> peak;
  for (std::size_t i = 0; i < pod.containers.size(); ++i) {
    const auto& container = pod.containers[i];
    peak.add(container.role, i, thousandths((of_limits ? container.limits : container.requests).value(resource)));
  }
  return peak.total();
}

/// Under a quota on cpu or memory every container must state it, unless the pod as a whole states anything.
const api::Container* container_lacking(const api::Pod& pod, std::string_view key) {
  const auto resource = resource_of(key);
  if ((resource != "cpu" && resource != "memory") || !pod.limits.empty() || !pod.requests.empty()) return nullptr;
  const auto found = std::ranges::find_if(pod.containers, [&](const api::Container& container) {
    return !container.limits.contains(resource) &&
           (key.starts_with("limits.") || !container.requests.contains(resource));
  });
  return found != pod.containers.end() ? &*found : nullptr;
}

}  // namespace

std::optional<NativeExcess> native_excess(const api::Pod& pod, std::span<const Quota> quotas) {
  for (const auto& quota : quotas) {
    for (const auto& [key, used] : quota.used) {
      const auto* hard = (quota.enforced.empty() ? quota.hard : quota.enforced).find(key);
      if (hard == nullptr) continue;
      const auto wanted = requested(pod, key);
      const auto* lacking = container_lacking(pod, key);
      const bool exceeds = !wanted.zero() && thousandths(used) + wanted > thousandths(*hard);
      if ((lacking == nullptr && !exceeds) || !quota.covers(scope_facts(pod))) continue;
      return NativeExcess{quota.name, key,   wanted,
                          used,       *hard, lacking != nullptr ? std::optional(lacking->name) : std::nullopt};
    }
  }
  return std::nullopt;
}

std::map<std::string, Amount> NativeUsage::requests_of(const api::Pod& pod) const {
  std::map<std::string, api::Peak<Amount>> peaks;
  for (std::size_t i = 0; i < pod.containers.size(); ++i) {
    for (const auto& [resource, amount] : pod.containers[i].limits) {
      if (catalog_->reads(resource)) peaks["requests." + resource].add(pod.containers[i].role, i, thousandths(amount));
    }
  }
  std::map<std::string, Amount> requests;
  for (const auto& [key, peak] : peaks) requests[key] = peak.total();
  return requests;
}

void NativeUsage::add(const api::Pod& pod, bool is_new) {
  if (pod.finished) return;
  const auto scope = scope_facts(pod);
  for (const auto& [key, amount] : requests_of(pod)) {
    auto& totals = by_namespace_[pod.name_space];
    auto total = std::ranges::find_if(totals, [&, &name = key](const Held& held) {
      return held.key == name && held.scope == scope && held.is_new == is_new;
    });
    if (total == totals.end()) total = totals.insert(total, {key, scope, is_new, {}});
    total->thousandths += amount;
  }
}

std::optional<NativeExcess> NativeUsage::excess(const api::Pod& pod, std::span<const Quota> quotas) const {
  const auto* totals = lookup(by_namespace_, pod.name_space);
  for (const auto& [key, wanted] : requests_of(pod)) {
    for (const auto& quota : quotas) {
      const auto* hard = quota.hard.find(key);
      if (hard == nullptr || wanted.zero() || !quota.covers(scope_facts(pod))) continue;
      auto used = thousandths(quota.used.value(key));
      for (const auto& held : totals != nullptr ? *totals : std::span<const Held>()) {
        if (held.key == key && quota.covers(held.scope) && (held.is_new || !quota.used.contains(key)))
          used += held.thousandths;
      }
      if (used + wanted > thousandths(*hard))
        return NativeExcess{quota.name, key, wanted, std::to_string(used.value() / 1000), *hard};
    }
  }
  return std::nullopt;
}

}  // namespace gpugate::quota
