#include "quota/native.hpp"

#include "api/quantity.hpp"

namespace gpugate::quota {
namespace {

Amount thousandths(std::string_view text) {
  const auto quantity = api::parse_quantity(text);
  return quantity ? quantity->thousandths : Amount();
}

Amount requested(const api::Pod& pod, std::string_view key) {
  if (key == "pods" || key == "count/pods") return thousandths("1");
  constexpr std::string_view limits = "limits.";
  constexpr std::string_view requests = "requests.";
  const bool of_limits = key.starts_with(limits);
  const bool of_requests = key.starts_with(requests);
  if (of_limits || of_requests) key.remove_prefix(of_limits ? limits.size() : requests.size());
  // Extended resources are enforced under "requests." alone.
  if (!of_requests && key.find('/') != std::string_view::npos) return {};

  api::Peak<Amount> peak;
  for (std::size_t i = 0; i < pod.containers.size(); ++i) {
    const auto& container = pod.containers[i];
    peak.add(container.role, i, thousandths((of_limits ? container.limits : container.requests).value(key)));
  }
  return peak.total();
}

}  // namespace

std::optional<NativeExcess> native_excess(const api::Pod& pod, std::span<const Quota> quotas) {
  for (const auto& quota : quotas) {
    for (const auto& [key, used] : quota.used) {
      const auto* hard = quota.hard.find(key);
      const auto wanted = requested(pod, key);
      if (hard == nullptr || wanted.zero() || thousandths(used) + wanted <= thousandths(*hard)) continue;
      if (quota.covers(scope_facts(pod))) return NativeExcess{quota.name, key, wanted, used, *hard};
    }
  }
  return std::nullopt;
}

}  // namespace gpugate::quota
