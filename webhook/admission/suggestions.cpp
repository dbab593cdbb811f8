#include "webhook/admission/suggestions.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "webhook/admission/judgement.hpp"
#include "webhook/admission/messages.hpp"
#include "webhook/admission/steering.hpp"

namespace gpugate::admission {
namespace {

using devices::Value;
using quota::Dimension;

void replace(StringMap& map, const std::string& key, const std::string& value) {
  map.erase(key);
  map.add(key, value);
}

bool asks_for_whole_cards(const devices::ContainerRequest& wanted) {
  return wanted.whole_device || (wanted.memory_mib == 0 && !wanted.is_percentage && wanted.share == api::Share());
}

/// One way to keep a pod to some cards.
struct Choice {
  bool is_annotation;
  std::string key;
  std::string value;
};

/// For the cards of each other model, from the largest down.
std::vector<Choice> model_choices(const PricedRequest& priced, const ClusterState& state) {
  constexpr std::size_t most_tried = 8;
  const auto& profile = *priced.request.profile;
  const auto& selectors = profile.keys.selectors;
  std::map<std::pair<std::int64_t, std::string>, const devices::GpuNode*, std::greater<>> models;
  for (const auto& group : state.nodes.inventory().groups(profile)) {
    const auto& card = group.shape()->cards.front();
    const auto* node = group.first_match(priced.request.nodes);
    if (node != nullptr && !card.model.empty() && card.model != priced.price.dearest_model)
      models.try_emplace({card.memory_mib, card.model}, node);
  }
  std::vector<Choice> choices;
  for (const auto& [card, node] : models) {
    if (choices.size() >= most_tried) break;
    if (!selectors.use_type.empty()) choices.push_back({true, selectors.use_type.front(), card.second});
    for (const auto& source : profile.inventory.cards_from) {
      for (const auto& key : state.config->catalog.find(source)->inventory.labels.model) {
        if (const auto* value = node->labels.find(key)) choices.push_back({false, key, *value});
      }
    }
  }
  if (!selectors.no_use_type.empty())
    choices.push_back({true, selectors.no_use_type.front(), priced.price.dearest_model});
  return choices;
}

}  // namespace

/// A pod of whole cards may have been sent as a bare count, and with the change it would then be routed afresh.
bool Suggestions::is_admitted(api::Pod changed) const {
  if (!passes(changed)) return false;
  const auto& profile = *priced_->request.profile;
  if (!changed.names_scheduler(profile.scheduler_name()) ||
      !std::ranges::all_of(priced_->request.containers, asks_for_whole_cards))
    return true;
  changed.scheduler.clear();
  for (auto& container : changed.containers) {
    container.limits.erase(profile.resource(Value::cores));
    container.requests.erase(profile.resource(Value::cores));
  }
  return passes(changed);
}

bool Suggestions::passes(const api::Pod& changed) const {
  const auto& state = room_->state();
  const auto evaluation = evaluate(changed, state, devices::Stage::draft, Hints::skip);
  Decision alone;
  judge_alone(changed, evaluation, state, alone);
  const auto has_cards = [](const PricedRequest& priced) { return priced.price.fit == devices::Price::Fit::fits; };
  if (alone.refusal || (has_cards(*priced_) && !std::ranges::all_of(evaluation.priced_requests, has_cards)))
    return false;
  return !quota::native_excess(changed, state.quotas.in(changed.name_space)) &&
         std::ranges::none_of(room_->checks(changed.name_space, evaluation.consumer(changed)),
                              &quota::LimitCheck::exceeded);
}

api::Pod Suggestions::with_figure(Value value, std::int64_t figure) const {
  auto changed = *pod_;
  const auto& profile = *priced_->request.profile;
  const auto& wanted = priced_->request.containers.front();
  const auto text = std::to_string(figure);
  if (profile.asks_by_annotation()) {
    while (value == Value::memory && !profile.share_among(changed.annotations).empty()) {
      changed.annotations.erase(std::string(profile.share_among(changed.annotations)));
    }
    replace(changed.annotations, value == Value::memory ? profile.keys.shares.memory : profile.keys.shares.count, text);
    return changed;
  }
  auto& container = changed.containers[wanted.container];
  for (auto* amounts : {&container.limits, &container.requests}) {
    replace(*amounts, wanted.slice.empty() ? profile.resource(value) : wanted.slice, text);
    if (value == Value::memory) amounts->erase(profile.resource(Value::percentage));
  }
  return changed;
}

std::optional<std::string> Suggestions::smaller_share(const quota::LimitCheck& check) const {
  const auto& profile = *priced_->request.profile;
  const auto& wanted = priced_->request.containers.front();
  const auto dimension = check.limit.dimension;
  if (dimension == Dimension::devices || asks_for_whole_cards(wanted)) return std::nullopt;
  const auto value = dimension == Dimension::memory ? Value::memory : Value::cores;
  const auto each = check.left().value() / wanted.count;
  const auto unit = value == Value::memory ? profile.unit_mib() : 1;
  const auto figure =
      dimension == Dimension::compute ? api::Share{profile.units.cores_per_device, 100}.of(each) : each / unit;
  if (figure == 0 || !is_admitted(with_figure(value, figure))) return std::nullopt;
  const auto text = fmt::format("{} x {}", counted(wanted.count, "GPU"), amount_text(dimension, Amount(figure) * unit));
  return unit == 1 ? text : fmt::format("{} ({}: {})", text, profile.resource(value), figure);
}

std::optional<std::string> Suggestions::fewer_devices(const quota::LimitCheck& first) const {
  const auto& wanted = priced_->request.containers.front();
  const auto each = [&](const quota::LimitCheck& check) { return divide_up(check.requested.value(), wanted.count); };
  auto count = wanted.count;
  for (const auto& check : checks_) count = std::min(count, check.left().value() / each(check));
  if (count == 0 || !is_admitted(with_figure(Value::count, count))) return std::nullopt;
  if (first.limit.dimension == Dimension::devices || asks_for_whole_cards(wanted)) return counted(count, "GPU");
  return fmt::format("{} x {}", counted(count, "GPU"), amount_text(first.limit.dimension, Amount(each(first))));
}

std::vector<std::string> Suggestions::smaller_requests() const {
  const auto& containers = priced_->request.containers;
  const auto first = std::ranges::find_if(checks_, &quota::LimitCheck::exceeded);
  if (containers.size() != 1 || containers.front().count < 2 || first == checks_.end()) return {};
  std::vector<std::string> options;
  for (auto option : {smaller_share(*first), fewer_devices(*first)}) {
    if (option) options.push_back(std::move(*option));
  }
  return options;
}

std::optional<std::string> Suggestions::cheaper_model() const {
  for (const auto& [is_annotation, key, value] : model_choices(*priced_, room_->state())) {
    auto changed = *pod_;
    replace(is_annotation ? changed.annotations : changed.nodes.selector, key, value);
    if (is_admitted(std::move(changed)))
      return fmt::format("the {} {}: \"{}\"", is_annotation ? "annotation" : "nodeSelector", key, printable(value));
  }
  return std::nullopt;
}

std::optional<std::string> Suggestions::other_model() const {
  auto freed = *pod_;
  const auto dropped = drop_choice_of_model(freed, *priced_->request.profile);
  const auto steering = dropped.empty() ? std::nullopt : find_steering(freed, *room_);
  if (!steering || !passes(steering->pod)) return std::nullopt;
  return fmt::format("on {}, without its {}", models_text(models_of(steering->evaluation)), listed(dropped, " and "));
}

}  // namespace gpugate::admission
