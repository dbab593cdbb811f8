#include "webhook/admission/messages.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.hpp"

namespace gpugate::admission {
namespace {

using devices::ContainerRequest;
using quota::Dimension;

Amount part_of(const devices::Charge& charge, Dimension dimension) {
  return quota::Limit{{}, dimension, {}, 0, {}}.of(charge);
}

std::string requested_text(Dimension dimension, Amount amount, const PricedRequest& priced) {
  const auto sum = arithmetic(priced, dimension);
  return amount_text(dimension, amount) + (sum.empty() ? "" : " (" + sum + ")");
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

std::string what_would_fit(const quota::LimitCheck& check, const PricedRequest& priced) {
  const auto dimension = check.limit.dimension;
  const auto left = check.left().value();
  if (check.limit.hard.zero()) return "The limit is 0, so this namespace may use none.";
  if (left == 0) return "Nothing is left until other pods end.";
  auto text = fmt::format("Left now: {}.", amount_text(dimension, check.left()));
  const auto count = priced.price.charge.devices.value();
  if (dimension == Dimension::devices || priced.request.containers.size() != 1 || count < 2) return text;
  const auto each = divide_up(check.requested.value(), count);
  const auto option = [&](std::int64_t gpus, std::int64_t amount) {
    return fmt::format("{} x {}", counted(gpus, "GPU"), amount_text(dimension, Amount(amount)));
  };
  std::vector<std::string> options;
  if (left >= count) options.push_back(option(count, left / count));
  if (left >= each) options.push_back(option(left / each, each));
  return options.empty() ? text : text + fmt::format(" This would fit: {}.", fmt::join(options, ", or "));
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

std::string arithmetic(const PricedRequest& priced, Dimension dimension) {
  const auto& containers = priced.request.containers;
  if (containers.size() == 1 &&
      (dimension == Dimension::devices || (containers[0].count == 1 && !containers[0].is_percentage)))
    return {};
  std::vector<std::string> terms;
  bool has_init = false;
  for (std::size_t i = 0; i < containers.size(); ++i) {
    const auto& wanted = containers[i];
    const auto total = part_of(priced.price.parts[i], dimension).value();
    auto term = counted(wanted.count, "GPU");
    if (dimension != Dimension::devices) {
      const bool even = total % wanted.count == 0;
      term += even ? " x " : ", in all ";
      term += amount_text(dimension, Amount(even ? total / wanted.count : total));
    }
    if (wanted.is_percentage && dimension == Dimension::memory)
      term += fmt::format(", {}% of a card", wanted.share.numerator);
    terms.push_back(containers.size() == 1 ? term : fmt::format("{}: {}", excerpt(wanted.container_name), term));
    has_init |= wanted.role == api::Role::init;
  }
  return has_init ? "the peak of " + listed(terms, "; ") : listed(terms, " + ");
}

std::string charge_text(const devices::Price& price) {
  const auto& charge = price.charge;
  const auto memory = price.sized ? amount_text(Dimension::memory, charge.memory_mib) : "memory unknown";
  return amount_text(Dimension::devices, charge.devices) + ", " + memory + ", " +
         amount_text(Dimension::cores, charge.cores);
}

std::string never_fits_message(const PricedRequest& priced) {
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

std::string no_cards_message(const devices::PodRequest& pod_request, const devices::Inventory& inventory) {
  return fmt::format("no known card matches this pod, so it may stay Pending; {}",
                     known_models(pod_request, inventory));
}

std::string unknown_size_message(const devices::PodRequest& pod_request, const devices::Inventory& inventory,
                                 std::string_view needed_for) {
  const auto& memory = pod_request.profile->resource(devices::Value::memory);
  return fmt::format(
      "unknown card size: this pod's memory depends on its card, which {}, but no card of known size matches it; {}\n"
      "{} the cards under pools in gpugate's configuration.",
      needed_for, known_models(pod_request, inventory),
      memory.empty() ? "An administrator can describe"
                     : fmt::format("Set {}, or have an administrator describe", memory));
}

std::string quota_message(const std::vector<quota::LimitCheck>& checks, const PricedRequest& priced) {
  std::vector<std::string> lines;
  for (const auto& check : checks) {
    if (!check.exceeded()) continue;
    const auto dimension = check.limit.dimension;
    lines.push_back(fmt::format("exceeded quota: {}, {}: requested {}, used {}, limit {}", excerpt(check.quota),
                                check.limit.key, requested_text(dimension, check.requested, priced),
                                amount_text(dimension, check.used), amount_text(dimension, check.limit.hard)));
    lines.push_back(what_would_fit(check, priced));
    if (check.reserved.zero()) continue;
    lines.back() +=
        fmt::format(" Reserved for pods that were just admitted: {}.", amount_text(dimension, check.reserved));
  }
  return fmt::format("{}", fmt::join(lines, "\n"));
}

std::string native_quota_message(const quota::NativeExcess& excess) {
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
  return fmt::format(
      "exceeded queue: {}, {}: requested {}, ceiling {}\nThe pod would wait for ever, even with the queue empty.",
      queue, excess.limit.key, in_gpus ? gpus(excess.requested) : requested_text(dimension, excess.requested, priced),
      in_gpus ? gpus(excess.limit.hard) : amount_text(dimension, excess.limit.hard));
}

std::string held_back_message() {
  return "held back: earlier pods of this owner or name were admitted but never appeared, so another admission check "
         "is "
         "probably refusing them\nThe owner's earlier events say which. It may retry once their reservations expire.";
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
  constexpr std::array<std::pair<std::string_view, std::string_view>, 5> phrases{{
      {"is unhealthy or cordoned", "are unhealthy or cordoned"},
      {"has no free slot", "have no free slot"},
      {"is not idle", "are not idle"},
      {"lacks memory", "lack memory"},
      {"lacks cores", "lack cores"},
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
  return fmt::format("no room now: {}; the pod will wait", fmt::join(causes, "; "));
}

}  // namespace gpugate::admission
