#include "webhook/admission/quota_refusal.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.hpp"
#include "webhook/admission/messages.hpp"
#include "webhook/admission/steering.hpp"
#include "webhook/admission/suggestions.hpp"

namespace gpugate::admission {
namespace {

std::string what_is_left(const quota::LimitCheck& check) {
  if (check.limit.hard.zero()) return "The limit is 0, so this namespace may use none.";
  if (check.left().zero()) return "Nothing is left until other pods end.";
  return fmt::format("Left now: {}.", amount_text(check.limit.dimension, check.left()));
}

std::string requested_text(const quota::LimitCheck& check, std::span<const PricedRequest> priced) {
  // The arithmetic is for the dearest card, which a limit on models may not be about.
  const bool is_whole_price = !check.limit.models.empty() && check.limit.of(total_charge(priced)) == check.requested;
  std::vector<PricedRequest> counted;
  std::ranges::copy_if(priced, std::back_inserter(counted), [&](const PricedRequest& each) {
    return is_whole_price || check.limit.counts(each.request.profile->quota_of);
  });
  return amount_with_arithmetic(check.limit.dimension, check.requested, counted);
}

/// Which card set the price. Empty if the pod could get no cheaper one.
std::string about_the_card(const PricedRequest& priced, const Suggestions& suggestions) {
  const auto& [request, price] = priced;
  if (price.size == devices::Price::Size::assumed) {
    return fmt::format("A card that gives no size is priced at unknownCardMiB, {} MiB.",
                       request.profile->defaults.unknown_card_mib);
  }
  if (price.dearest_model.empty()) return {};
  const auto opening =
      fmt::format("It is priced on the dearest card that it could get, {}.", excerpt(price.dearest_model));
  if (const auto cheaper = suggestions.cheaper_model())
    return fmt::format("{} It would fit with {}.", opening, *cheaper);
  const auto& keys = request.profile->keys.selectors.use_type;
  return fmt::format("{} {} picks another.", opening,
                     keys.empty() ? "A nodeSelector" : "The annotation " + keys.front());
}

std::string about_other_models(const api::Pod& pod, const PricedRequest& priced, const Suggestions& suggestions,
                               const Room& room) {
  if (const auto other = suggestions.other_model()) return fmt::format("It would fit {}.", *other);
  const auto with_room = models_with_room(pod, priced, room);
  if (with_room.empty()) return "No other model that could hold it has room.";
  return fmt::format(
      "There is room on {}, but this pod cannot be kept there for certain. Choose such nodes by a "
      "nodeSelector, and tolerate their taints.",
      models_text(with_room));
}

void add_advice(const PricedRequest& priced, std::span<const quota::LimitCheck> checks, const Suggestions& suggestions,
                std::vector<std::string>& lines) {
  if (const auto smaller = suggestions.smaller_requests(); !smaller.empty()) {
    lines.back() += fmt::format(" This would fit: {}.", fmt::join(smaller, ", or "));
  }
  const auto depends_on_card = [](const quota::LimitCheck& check) {
    return check.exceeded() && check.limit.models.empty() && check.limit.dimension != quota::Dimension::devices;
  };
  if (std::ranges::none_of(checks, depends_on_card)) return;
  if (auto line = about_the_card(priced, suggestions); !line.empty()) lines.push_back(std::move(line));
}

}  // namespace

std::string quota_message(std::span<const quota::LimitCheck> checks, std::span<const PricedRequest> priced,
                          const api::Pod* pod, const Room& room) {
  std::vector<std::string> lines;
  for (const auto& check : checks) {
    if (!check.exceeded()) continue;
    const auto dimension = check.limit.dimension;
    lines.push_back(fmt::format("exceeded {}: {}, {}: requested {}, used {}, limit {}", check.noun,
                                excerpt(check.quota), excerpt(check.limit.key), requested_text(check, priced),
                                amount_text(dimension, check.used), amount_text(dimension, check.limit.hard)));
    lines.push_back(what_is_left(check));
    if (check.reserved.zero()) continue;
    lines.back() +=
        fmt::format(" Reserved for pods that were just admitted: {}.", amount_text(dimension, check.reserved));
  }
  if (pod != nullptr && pod->is_modest() && priced.size() == 1 && !lines.empty()) {
    const Suggestions suggestions(*pod, priced.front(), checks, room);
    add_advice(priced.front(), checks, suggestions, lines);
    if (full_model(checks) != nullptr) lines.push_back(about_other_models(*pod, priced.front(), suggestions, room));
  }
  return fmt::format("{}", fmt::join(lines, "\n"));
}

}  // namespace gpugate::admission
