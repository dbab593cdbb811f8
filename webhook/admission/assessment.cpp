#include "webhook/admission/assessment.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "devices/near_misses.hpp"
#include "devices/portion.hpp"
#include "webhook/admission/messages.hpp"

namespace gpugate::admission {
namespace {

using devices::Ask;
using devices::Pod;
using devices::Value;
using Fit = devices::Price::Fit;

/// The API server refuses this before it calls a validator. A file or a mutator sees it first.
std::optional<std::string> unequal_request(const Pod& pod, const devices::Catalog& catalog) {
  for (const auto& container : pod.containers) {
    for (const auto& [resource, request] : container.requests) {
      const auto* limit = container.limits.find(resource);
      if (limit != nullptr && *limit == request) continue;
      if (catalog.uses_of(resource).empty() && catalog.slicer_of(resource) == nullptr) continue;
      const auto asked = devices::parse_quantity(request);
      const auto allowed = limit != nullptr ? devices::parse_quantity(*limit) : std::nullopt;
      if (asked && allowed && asked->thousandths == allowed->thousandths && asked->negative == allowed->negative)
        continue;
      return fmt::format(
          "container \"{}\": the request for {} is {}, but its limit is {}; set the limit alone, or both equal",
          excerpt(container.name), excerpt(resource), excerpt(request), limit != nullptr ? excerpt(*limit) : "missing");
    }
  }
  return std::nullopt;
}

bool has_percentage_to_rewrite(const devices::Demand& demand) {
  return demand.profile->rewrite_percentage && std::ranges::any_of(demand.asks, &Ask::is_percentage);
}

/// Turns each percentage into memory that fits every eligible card: its share of the smallest.
void rewrite_percentages(const Pod& pod, const World& world, Assessment& assessment) {
  auto& [demand, price] = assessment.quotes.front();
  const auto& profile = *demand.profile;
  const auto& percentage = profile.resources[Value::percentage];
  for (auto& ask : demand.asks) {
    if (!ask.is_percentage) continue;
    const auto written = devices::parse_quantity(pod.containers[ask.container].limits.value(percentage));
    if (price.smallest_mib == 0) {
      // It cannot be rewritten. Leave it alone in the limits, where the validator will find and refuse it.
      if (!written || written->value.zero())
        assessment.edits.set_resource(ask.container, percentage, ask.share.numerator);
      assessment.edits.set_resource(ask.container, profile.resources[Value::memory], std::nullopt);
      continue;
    }
    ask.memory_mib = devices::share_mib(ask.share, price.smallest_mib, profile);
    assessment.edits.set_resource(ask.container, profile.resources[Value::memory],
                                  devices::divide_up(ask.memory_mib, profile.unit_mib()));
    assessment.edits.set_resource(ask.container, percentage, std::nullopt);
  }
  if (price.smallest_mib != price.largest_mib) {
    assessment.warnings.push_back(fmt::format("the eligible cards have from {} to {} MiB; {} was taken of the smallest",
                                              price.smallest_mib, price.largest_mib, percentage));
  }
  price = devices::price(demand, world.inventory);
}

std::optional<std::string> policy_violation(const Pod& pod, const devices::Demand& demand, const Settings& settings) {
  const auto& profile = *demand.profile;
  if (!demand.managed) return std::nullopt;
  if (settings.deny_node_name && !profile.allow_node_name && !pod.nodes.node_name.empty()) {
    return fmt::format("nodeName is set, so {} would never give this pod a card; use node affinity or a nodeSelector",
                       profile.scheduler_name());
  }
  const auto privileged = std::ranges::find_if(pod.containers, &devices::Container::privileged);
  if (settings.deny_privileged && !profile.allow_privileged && privileged != pod.containers.end()) {
    return fmt::format("container \"{}\" is privileged, so it would see every GPU on the node, with no limit",
                       excerpt(privileged->name));
  }
  for (const auto& ask : demand.asks) {
    if (!settings.deny_disable_control || !pod.containers[ask.container].env.contains(profile.env.disable_control))
      continue;
    return fmt::format("container \"{}\" sets {}, which turns off its GPU limits; remove the variable",
                       excerpt(ask.container_name), profile.env.disable_control);
  }
  return std::nullopt;
}

/// What the card's size is needed for; empty if the pod can go without.
std::string need_for_size(const Pod& pod, const devices::Demand& demand, const Tenant& tenant) {
  for (const auto& quota : tenant.quotas) {
    for (const auto& limit : quota.limits) {
      if (limit.dimension != quota::Dimension::memory || !quota.covers(quota::scope_facts(pod))) continue;
      if (limit.family.empty() || limit.family == demand.profile->quota_of) {
        return fmt::format("{} of quota {} must count", limit.key, excerpt(quota.name));
      }
    }
  }
  return has_percentage_to_rewrite(demand) ? fmt::format("{} must be told", demand.profile->scheduler_name()) : "";
}

void judge_fit(const Pod& pod, const Quote& quote, const World& world, Decision& decision) {
  // The nodes that a stock pod can use are not all known.
  if (quote.price.fit == Fit::never && quote.demand.managed) {
    auto message = never_fits_message(quote);
    if (world.settings->never_fits == Mode::enforce) {
      decision.refuse(Reason::never_fits, std::move(message));
    } else {
      decision.warn(first_line(message));
    }
  }
  const auto need = quote.price.sized ? "" : need_for_size(pod, quote.demand, world.tenant(pod.name_space));
  if (!need.empty()) {
    decision.refuse(Reason::unknown_card_size, unknown_size_message(quote.demand, world.inventory, need));
  } else if (quote.price.fit == Fit::no_cards && quote.demand.managed) {
    decision.warn(no_cards_message(quote.demand, world.inventory));
  } else if (!quote.price.sized && quote.demand.managed) {
    decision.warn("the nodes do not say how much memory their cards have, so this pod's memory is not known");
  }
}

void judge_queue(const Pod& pod, const Quote& quote, const World& world, Decision& decision,
                 const std::optional<std::string>& named) {
  if (world.queues.empty()) return;
  const auto scheduler = scheduler_for(pod, quote.demand, world);
  for (const auto* profile : world.settings->catalog.enabled()) {
    if (profile->queues == quota::QueueKind::none || profile->scheduler_name() != scheduler) continue;
    const auto name = named ? named : quota::queue_of(pod, profile->queues, world.tenant(pod.name_space).annotations);
    if (!name) continue;
    if (const auto excess = quota::queue_excess(world.queues, {profile->queues, *name}, quote.demand, quote.price)) {
      decision.refuse(Reason::queue_exceeded, queue_message(*excess, quote));
    }
  }
}

}  // namespace

quota::Holder Assessment::holder(const Pod& pod) const {
  // Kubernetes puts no limit on an owner reference, and the ledger must have one.
  constexpr std::size_t uid_size = 36;
  auto owner = pod.owner.size() <= uid_size ? pod.owner : std::to_string(StringHash{}(pod.owner));
  quota::Holder holder{pod.uid, pod.name, std::move(owner), quota::scope_facts(pod), {}};
  for (const auto& quote : quotes) holder.bill.push_back({quote.demand.profile->quota_of, quote.price.charge});
  return holder;
}

Assessment assess(const Pod& pod, const World& world, devices::Stage stage, Hints hints) {
  auto setting = world.setting_of(pod);
  // Its scheduler is settled by now, and labels that can still be edited must not change its price.
  if (stage == devices::Stage::final) setting.routable = false;
  auto reading = devices::read_demand(pod, setting, stage);
  if (!reading.fault) reading.fault = devices::stray_share_count(pod, reading, *setting.catalog);
  if (!reading.fault) reading.fault = unequal_request(pod, *setting.catalog);
  if (hints == Hints::give) {
    for (auto& hint : devices::near_misses(pod, reading, setting)) reading.warnings.push_back(std::move(hint));
  }
  Assessment assessment{{}, std::move(reading.fault), std::move(reading.edits), std::move(reading.warnings)};
  for (auto& demand : reading.demands) {
    auto price = devices::price(demand, world.inventory);
    assessment.quotes.push_back({std::move(demand), std::move(price)});
  }
  if (stage == devices::Stage::draft && !assessment.fault && !assessment.quotes.empty() &&
      has_percentage_to_rewrite(assessment.quotes.front().demand)) {
    rewrite_percentages(pod, world, assessment);
  }
  return assessment;
}

std::string_view scheduler_for(const Pod& pod, const devices::Demand& demand, const World& world) {
  const auto own = demand.profile->scheduler_name();
  return demand.managed && !own.empty() && world.setting_of(pod).routable ? own : pod.scheduler;
}

void judge_alone(const Pod& pod, const Assessment& assessment, const World& world, Decision& decision,
                 const std::optional<std::string>& queue) {
  decision.warn(assessment.warnings);
  if (assessment.fault) decision.refuse(Reason::invalid_request, *assessment.fault);
  if (assessment.fault || assessment.quotes.empty()) return;
  const auto& quote = assessment.quotes.front();
  if (auto violation = policy_violation(pod, quote.demand, *world.settings)) {
    decision.refuse(Reason::policy_violation, std::move(*violation));
  }
  judge_fit(pod, quote, world, decision);
  judge_queue(pod, quote, world, decision, queue);
}

}  // namespace gpugate::admission
