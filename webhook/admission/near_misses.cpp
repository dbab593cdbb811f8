#include "webhook/admission/near_misses.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "devices/forecast/card_order.hpp"
#include "devices/pricing/portion.hpp"
#include "devices/request/container_readers.hpp"
#include "devices/request/dialect.hpp"

namespace gpugate::admission {
namespace {

using Warnings = std::vector<std::string>;

const devices::PodRequest* request_in(const devices::ParsedRequests& parsed, const devices::Profile& profile) {
  const auto found = std::ranges::find(parsed.requests, &profile, &devices::PodRequest::profile);
  return found == parsed.requests.end() ? nullptr : &*found;
}

void warn_of_misspelt_limits(const api::Pod& pod, const devices::Catalog& catalog, Warnings& warnings) {
  constexpr std::size_t max_edits = 3;
  constexpr std::size_t most_looked_at = 16;
  std::vector<std::string_view> looked_at;
  for (const auto& container : pod.containers) {
    for (const auto& [resource, amount] : container.limits) {
      if (resource.find('/') == std::string::npos || catalog.reads(resource)) continue;
      if (catalog.is_stock(resource) || includes(looked_at, resource)) continue;
      if (looked_at.size() == most_looked_at) return;
      looked_at.emplace_back(resource);
      if (const auto guess = nearest(resource, catalog.resource_names(), max_edits)) {
        warnings.push_back(fmt::format("container \"{}\": no GPU scheduler reads {}; did you mean {}?",
                                       excerpt(container.name), excerpt(resource), *guess));
      }
    }
  }
}

void warn_of_limits_as_annotations(const api::Pod& pod, const devices::Catalog& catalog, Warnings& warnings) {
  for (const auto& [key, value] : pod.annotations) {
    const auto uses = catalog.uses_of(key);
    if (uses.empty() || uses.front().profile->keys.percentage_annotation == key) continue;
    warnings.push_back(fmt::format("annotation {} has no effect; write it under a container's resources.limits", key));
  }
}

/// On a pod that is already patched, the percentage shows as the limit that it became.
bool took_percentage(const devices::PodRequest& pod_request, std::int64_t percentage,
                     const devices::Inventory& inventory) {
  const api::Share share{percentage, 100};
  const auto is_share_of_a_card = [&](std::int64_t memory_mib) {
    return std::ranges::any_of(inventory.groups(*pod_request.profile), [&](const devices::ShapeGroup& group) {
      return std::ranges::any_of(group.shape()->cards, [&](const devices::Card& card) {
        return share_mib(share, card.memory_mib, *pod_request.profile) == memory_mib;
      });
    });
  };
  return std::ranges::any_of(pod_request.containers, [&](const devices::ContainerRequest& request) {
    return request.is_percentage
               ? request.share == share
               : pod_request.profile->mutation.rewrite_percentage && is_share_of_a_card(request.memory_mib);
  });
}

void warn_of_idle_annotations(const api::Pod& pod, const devices::Profile& profile,
                              const devices::PodRequest* pod_request, const devices::Inventory& inventory,
                              Warnings& warnings) {
  if (const auto* text = pod.annotations.find(profile.keys.percentage_annotation)) {
    const auto percentage = devices::parse_percentage(*text);
    if (percentage != 0 &&
        (pod_request == nullptr || !percentage || !took_percentage(*pod_request, *percentage, inventory))) {
      warnings.push_back(fmt::format(
          "annotation {} applies to no container; it needs one with a {} limit and no memory figure of its own, under "
          "{}",
          profile.keys.percentage_annotation, profile.resource(devices::Value::count), profile.scheduler_name()));
    }
  }
  if (!profile.asks_by_annotation() || pod.scheduler == profile.scheduler_name()) return;
  if (const auto key = profile.share_among(pod.annotations); !key.empty()) {
    warnings.push_back(
        fmt::format("annotation {} has no effect unless schedulerName is {}", excerpt(key), profile.scheduler_name()));
  }
}

}  // namespace

Warnings near_misses(const api::Pod& pod, const devices::ParsedRequests& parsed,
                     const devices::RequestContext& context) {
  Warnings warnings;
  warn_of_misspelt_limits(pod, *context.catalog, warnings);
  if (pod.annotations.empty() || parsed.error) return warnings;
  warn_of_limits_as_annotations(pod, *context.catalog, warnings);
  for (const auto* profile : context.catalog->annotation_readers()) {
    warn_of_idle_annotations(pod, *profile, request_in(parsed, *profile), *context.inventory, warnings);
  }
  for (const auto& pod_request : parsed.requests) {
    const auto& rules = pod_request.host->scheduler.placement;
    const auto keys = {&rules.card_policy_annotation, &rules.node_policy_annotation, &rules.weights_annotation};
    const auto is_given = [&](const std::string* key) { return pod.annotations.contains(*key); };
    if (rules.card_orders.empty() || std::ranges::none_of(keys, is_given)) continue;
    const auto policy = policy_for(pod.annotations, rules, false);
    warnings.insert(warnings.end(), policy.warnings.begin(), policy.warnings.end());
  }
  return warnings;
}

std::optional<std::string> stray_share_count(const api::Pod& pod, const devices::ParsedRequests& parsed,
                                             const devices::Catalog& catalog) {
  if (pod.annotations.empty()) return std::nullopt;
  const auto* profile = sharing_scheduler(pod, catalog);
  if (profile == nullptr || !pod.annotations.contains(profile->keys.shares.count) ||
      request_in(parsed, *profile) != nullptr) {
    return std::nullopt;
  }
  return fmt::format("annotation {} needs {} or {} beside it", profile->keys.shares.count,
                     profile->keys.shares.fraction, profile->keys.shares.memory);
}

}  // namespace gpugate::admission
