#include "webhook/admission/messages.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.hpp"
#include "devices/inventory/offered_cards.hpp"

namespace gpugate::admission {
namespace {

using devices::ContainerRequest;
using quota::Dimension;

Amount part_of(const devices::Charge& charge, Dimension dimension) {
  return quota::Limit{{}, dimension, {}, 0, {}}.of(charge);
}

std::string term_of(const ContainerRequest& wanted, const devices::Charge& part, Dimension dimension) {
  auto term = counted(wanted.count, "GPU");
  if (dimension == Dimension::devices) return term;
  const auto total = part_of(part, dimension).value();
  const bool even = total % wanted.count == 0;
  term += (even ? " x " : ", in all ") + amount_text(dimension, Amount(even ? total / wanted.count : total));
  if (wanted.is_percentage && dimension == Dimension::memory)
    term += fmt::format(", {}% of a card", wanted.share.numerator);
  return term;
}

std::string request_text(const ContainerRequest& wanted) {
  auto text = fmt::format("container \"{}\" asks for ", excerpt(wanted.container_name));
  if (!wanted.slice.empty()) return text + fmt::format("{} x {}", wanted.count, excerpt(wanted.slice));
  if (wanted.slice_width > 0) return text + fmt::format("a slice of width {}", wanted.slice_width);
  text += counted(wanted.count, "GPU");
  return wanted.memory_mib > 0 ? text + fmt::format(" x {} MiB", wanted.memory_mib) : text;
}

std::string known_models(const devices::PodRequest& pod_request, const devices::Inventory& inventory) {
  std::vector<std::string> models;
  for (const auto& model : inventory.models(*pod_request.profile)) models.push_back(excerpt(model));
  if (models.empty()) return fmt::format("no node or pool describes any {} card", pod_request.profile->name);
  return "known models: " + listed(models);
}

std::string misfit_text(const PricedRequest& priced) {
  using Cause = devices::Misfit::Cause;
  const auto& misfit = priced.price.misfit;
  const auto asked = request_text(priced.request.containers[misfit.container]);
  const auto node = excerpt(misfit.node);
  switch (misfit.cause) {
    case Cause::small_cards:
      return fmt::format(
          "never fits: {}, but no card that it may use can give that; the largest, on {}, has {} MiB\n"
          "Memory and cores are for each GPU, not for all of them together.",
          asked, node, misfit.offered);
    case Cause::few_cards:
      return fmt::format(
          "never fits: {}, but the best node, {}, can give only {}\nA pod's GPUs all come from one node.", asked, node,
          misfit.offered);
    case Cause::numa:
      return fmt::format(
          "never fits: {} on one NUMA node, but the best node, {}, has only {} there\nWithout {} it could span them.",
          asked, node, misfit.offered, priced.request.profile->keys.selectors.numa_bind);
    case Cause::total_memory:
    case Cause::total_cores:
      break;
  }
  const auto dimension = misfit.cause == Cause::total_memory ? Dimension::memory : Dimension::cores;
  return fmt::format(
      "never fits: the containers that run together ask for {}, but the cards of the best node, {}, have {}",
      amount_text(dimension, Amount(misfit.wanted)), node, amount_text(dimension, Amount(misfit.offered)));
}

}  // namespace

std::string listed(std::vector<std::string> items, std::string_view separator) {
  constexpr std::size_t most_listed = 8;
  if (items.size() > most_listed) {
    const auto more = items.size() - most_listed;
    items.resize(most_listed);
    items.push_back(fmt::format("{} more", more));
  }
  return fmt::format("{}", fmt::join(items, separator));
}

std::string amount_text(Dimension dimension, Amount amount) {
  if (dimension == Dimension::memory) return std::to_string(amount.value()) + " MiB";
  return counted(amount.value(), dimension == Dimension::devices ? "GPU" : "core");
}

std::string arithmetic(std::span<const PricedRequest> priced, Dimension dimension) {
  const bool is_single = priced.size() == 1 && priced.front().request.containers.size() == 1;
  std::vector<std::string> terms;
  bool has_init = false;
  for (const auto& [request, price] : priced) {
    for (std::size_t i = 0; i < request.containers.size(); ++i) {
      const auto& wanted = request.containers[i];
      if (is_single && (dimension == Dimension::devices || (wanted.count == 1 && !wanted.is_percentage))) return {};
      const auto term = term_of(wanted, price.parts[i], dimension);
      terms.push_back(is_single ? term : fmt::format("{}: {}", excerpt(wanted.container_name), term));
      has_init |= wanted.role == api::Role::init;
    }
  }
  return has_init ? "the peak of " + listed(terms, "; ") : listed(terms, " + ");
}

std::string amount_with_arithmetic(Dimension dimension, Amount amount, std::span<const PricedRequest> priced) {
  const auto sum = arithmetic(priced, dimension);
  return amount_text(dimension, amount) + (sum.empty() ? "" : " (" + sum + ")");
}

std::string charge_text(std::span<const PricedRequest> priced) {
  using Size = devices::Price::Size;
  const auto charge = total_charge(priced);
  const auto size = size_of(priced);
  const auto memory = amount_text(Dimension::memory, charge.memory_mib) + (size == Size::assumed ? " (assumed)" : "");
  return fmt::format("{}, {}, {}", amount_text(Dimension::devices, charge.devices),
                     size == Size::unknown ? "memory unknown" : memory, amount_text(Dimension::cores, charge.cores));
}

std::string never_fits_message(const PricedRequest& priced) {
  return misfit_text(priced) +
         "\nIf an autoscaler can bring larger nodes, an administrator can describe them under pools in gpugate's "
         "configuration.";
}

std::string no_cards_message(const devices::PodRequest& pod_request, const devices::Inventory& inventory) {
  return fmt::format("no known card matches this pod, so it may stay Pending; {}",
                     known_models(pod_request, inventory));
}

std::string unsized_message(const devices::Price& price) {
  return fmt::format(
      "{} not say how much memory its cards have, so this pod's memory is not known",
      price.unsized_node.empty() ? "a node does" : fmt::format("node {} does", excerpt(price.unsized_node)));
}

std::string unknown_size_message(const PricedRequest& priced, const devices::Inventory& inventory,
                                 std::string_view needed_for) {
  const auto& memory = priced.request.profile->resource(devices::Value::memory);
  const auto opening =
      fmt::format("unknown card size: this pod's memory depends on its card, which {}, but", needed_for);
  const auto own_way =
      memory.empty() || priced.request.service != devices::Service::own ? "" : fmt::format("set {}, ", memory);
  if (priced.price.unsized_node.empty()) {
    return fmt::format(
        "{} no card of known size matches it; {}\nTo go on, {}have an administrator describe the cards under "
        "pools in gpugate's configuration, or set unknownCardMiB there.",
        opening, known_models(priced.request, inventory), own_way);
  }
  return fmt::format(
      "{} node {} does not say how large its cards are\nTo go on, {}select other nodes, or have an "
      "administrator label that one with {} or set unknownCardMiB in gpugate's configuration.",
      opening, excerpt(priced.price.unsized_node), own_way, devices::card_size_label);
}

std::string unknown_mode_message(std::string_view name_space, std::string_view label, Mode mode) {
  return fmt::format("namespace {} has the label {}={}, which is not one of {}, so {} applies", excerpt(name_space),
                     cache::mode_label, excerpt(label), fmt::join(config::mode_names, ", "),
                     config::mode_names.at(static_cast<std::size_t>(mode)));
}

std::string native_quota_message(const quota::NativeExcess& excess) {
  if (excess.unstated_by) {
    return fmt::format("failed quota: {}: must specify {} for: {}", excerpt(excess.quota), excerpt(excess.key),
                       excerpt(*excess.unstated_by));
  }
  const auto thousandths = excess.requested_thousandths.value();
  const auto requested = thousandths % 1000 == 0 ? std::to_string(thousandths / 1000) : fmt::format("{}m", thousandths);
  return fmt::format("exceeded quota: {}, {}: requested {}, used {}, limit {}", excerpt(excess.quota),
                     excerpt(excess.key), requested, excerpt(excess.used), excerpt(excess.hard));
}

std::string queue_message(const quota::QueueExcess& excess, const PricedRequest& priced) {
  const auto dimension = excess.limit.dimension;
  const auto gpus = [](Amount hundredths) {
    return fmt::format("{} GPUs", static_cast<double>(hundredths.value()) / 100);
  };
  const bool in_gpus = dimension == Dimension::compute;
  const auto queue = excess.ancestor.empty()
                         ? excerpt(excess.queue)
                         : fmt::format("{} (above {})", excerpt(excess.ancestor), excerpt(excess.queue));
  const auto exceeded =
      fmt::format("exceeded queue: {}, {}: requested {}, ceiling {}", queue, excess.limit.key,
                  in_gpus ? gpus(excess.requested) : amount_with_arithmetic(dimension, excess.requested, {&priced, 1}),
                  in_gpus ? gpus(excess.limit.hard) : amount_text(dimension, excess.limit.hard));
  constexpr std::string_view way_out = "Label it kai.scheduler/preemptibility: preemptible to let it go beyond that.";
  if (!excess.certain)
    return fmt::format("{}; by default such a pod cannot be preempted, and so would wait for ever. {}", exceeded,
                       way_out);
  const auto waits = exceeded + "\nThe pod would wait for ever, even with the queue empty.";
  return excess.limit.key == "gpu.quota"
             ? fmt::format("{} Work that cannot be preempted is held to the quota. {}", waits, way_out)
             : waits;
}

std::string held_back_message() {
  return "held back: room is scarce, and earlier pods of this owner or name were admitted but never appeared, so "
         "another admission check is probably refusing them\n"
         "The owner's earlier events say which. It may retry in a few minutes, or once there is more room.";
}

std::string unavailable_message(std::string_view cause) {
  return fmt::format("could not check the GPU quota; please retry ({})", printable(cause));
}

std::vector<std::string> card_ids(const devices::Allocation& allocation) {
  std::vector<std::string> ids;
  for (const auto& taken : allocation.cards) {
    if (!includes(ids, taken.card)) ids.push_back(taken.card);
  }
  return ids;
}

std::string allocation_text(const devices::Allocation& allocation) {
  const auto ids = card_ids(allocation);
  return printable(fmt::format("node {}, {} {}", allocation.node, ids.size() == 1 ? "card" : "cards", listed(ids)));
}

std::string shortage_message(const devices::Shortage& shortage) {
  using devices::Obstacle;
  const auto say = [](std::int64_t count, std::string_view noun, std::string_view one, std::string_view many) {
    return fmt::format("{} {}", counted(count, noun), count == 1 ? one : many);
  };
  constexpr std::array<std::pair<std::string_view, std::string_view>, 6> phrases{{
      {"is unhealthy or cordoned", "are unhealthy or cordoned"},
      {"has no free slot", "have no free slot"},
      {"is not idle", "are not idle"},
      {"lacks memory", "lack memory"},
      {"lacks cores", "lack cores"},
      {"is cut into other slices", "are cut into other slices"},
  }};
  std::vector<std::string> causes;
  for (const auto& [obstacle, cards] : shortage.cards) {
    const auto& [one, many] = phrases.at(static_cast<std::size_t>(obstacle));
    causes.push_back(say(cards, "card", one, many));
    if (obstacle == Obstacle::memory) causes.back() += fmt::format(", the most free is {} MiB", shortage.most_free_mib);
  }
  if (shortage.short_nodes > 0)
    causes.push_back(say(shortage.short_nodes, "node", "has", "have") + " room on too few cards");
  if (shortage.closed_nodes > 0)
    causes.push_back(say(shortage.closed_nodes, "node", "is", "are") + " cordoned or tainted");
  if (causes.empty()) causes.emplace_back("no node with such cards is up");
  // A card's template may have a larger slice to spare.
  return fmt::format("no room now: {}; the pod {} wait", fmt::join(causes, "; "),
                     shortage.cards.contains(Obstacle::slices) ? "may" : "will");
}

}  // namespace gpugate::admission
