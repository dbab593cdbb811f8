#include "webhook/admission/confinement.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.hpp"

namespace gpugate::admission {
namespace {

using Annotations = decltype(Confinement::annotations);

/// Some clouds' nodes name no model, but one type of machine has one.
constexpr const char* instance_type_label = "node.kubernetes.io/instance-type";

struct LabelChoice {
  std::set<std::string> values;
  std::size_t lacking = 0;  // nodes of an allowed model that do not have the label
};

/// For each label that such nodes have, in the profiles' order.
std::vector<std::pair<std::string, LabelChoice>> label_choices(const devices::PodRequest& request,
                                                               const Models& allowed,
                                                               const devices::Inventory& inventory) {
  std::vector<std::pair<const devices::ShapeGroup*, const devices::GpuNode*>> groups;
  for (const auto& group : inventory.groups(*request.profile)) {
    const auto is_allowed = [&](const devices::Card& card) { return allowed.contains(card.product()); };
    const auto* node =
        std::ranges::any_of(group.shape()->cards, is_allowed) ? group.first_match(request.nodes) : nullptr;
    if (node != nullptr) groups.emplace_back(&group, node);
  }
  auto keys = request.profile->keys.model_labels;
  keys.emplace_back(instance_type_label);
  std::vector<std::pair<std::string, LabelChoice>> choices;
  for (const auto& key : keys) {
    if (std::ranges::none_of(groups, [&](const auto& group) { return group.second->labels.contains(key); })) continue;
    // A pool's future nodes may be of any type, so that label is a last resort.
    if (key == instance_type_label &&
        std::ranges::any_of(choices, [](const auto& each) { return each.second.lacking == 0; }))
      break;
    auto& choice = choices.emplace_back(key, LabelChoice()).second;
    for (const auto& group : groups) choice.lacking += group.first->gather_label(key, choice.values);
  }
  std::ranges::stable_sort(choices, {}, [](const auto& each) { return each.second.lacking; });
  return choices;
}

/// The schedulers match these lists by substring, so "A10" lets an A100 in unless that is excluded too.
Annotations type_annotations(const api::Pod& pod, const devices::PodRequest& request, const Models& allowed,
                             const devices::Inventory& inventory) {
  const auto& keys = request.profile->keys.selectors;
  if (request.service != devices::Service::own || keys.use_type.empty() || keys.no_use_type.empty()) return {};
  auto others = inventory.models(*request.profile);
  std::erase_if(others, [&](const std::string& model) { return allowed.contains(model); });
  auto leaking = others;
  std::erase_if(leaking, [&](const std::string& model) {
    return std::ranges::none_of(allowed, [&](const std::string& name) { return contains_ignoring_case(model, name); });
  });
  // A literal dialect ignores the exclusions of a pod that has a list to use.
  const bool excludes_only = allowed.contains("") || (keys.literal && !leaking.empty());
  Annotations annotations;
  if (keys.literal || !excludes_only) {
    for (const auto& key : keys.use_type) annotations[key] = std::nullopt;
  }
  if (!excludes_only) annotations[keys.use_type.front()] = fmt::format("{}", fmt::join(allowed, ","));
  if (auto& excluded = excludes_only ? others : leaking; !excluded.empty()) {
    for (auto& own : comma_items(pod.annotations.value(keys.no_use_type.front()))) excluded.insert(std::move(own));
    annotations[keys.no_use_type.front()] = fmt::format("{}", fmt::join(excluded, ","));
  }
  return annotations;
}

void set_affinity(api::Pod& pod, std::vector<api::AffinityTerm> terms) {
  pod.affinity.terms = terms;
  pod.nodes.terms.clear();
  pod.nodes.set_terms(std::move(terms));
}

}  // namespace

api::Pod Confinement::applied_to(api::Pod pod) const {
  for (const auto& [key, value] : annotations) {
    pod.annotations.erase(key);
    if (value) pod.annotations.add(key, *value);
  }
  if (!label) return pod;
  auto terms = pod.affinity.terms;
  for (auto& term : terms) {
    if (!term.empty()) term.labels.push_back(*label);
  }
  if (terms.empty()) terms.push_back({{*label}, {}});
  set_affinity(pod, std::move(terms));
  return pod;
}

void Confinement::add_to(devices::Edits& edits, const api::Pod& pod) const {
  for (const auto& [key, value] : annotations) edits.set_annotation(pod, key, value);
  if (label) edits.require(*label);
}

std::vector<Confinement> confinements(const api::Pod& pod, const devices::PodRequest& request, const Models& allowed,
                                      const devices::Inventory& inventory) {
  const auto annotations = type_annotations(pod, request, allowed, inventory);
  const auto labels = label_choices(request, allowed, inventory);
  std::vector<Confinement> ways;
  for (const bool loses_nodes : {false, true}) {
    for (const auto& [key, choice] : labels) {
      if ((choice.lacking > 0) != loses_nodes) continue;
      const api::Requirement label{key, api::Requirement::Operator::in, {choice.values.begin(), choice.values.end()}};
      ways.push_back({label, {}});
      if (!annotations.empty()) ways.push_back({label, annotations});
    }
    if (!loses_nodes && !annotations.empty()) ways.push_back({std::nullopt, annotations});
  }
  return ways;
}

std::vector<std::string> drop_choice_of_model(api::Pod& pod, const devices::Profile& profile) {
  std::vector<std::string> dropped;
  const auto drop = [&](StringMap& map, const std::string& key, std::string_view noun) {
    if (map.contains(key)) dropped.push_back(fmt::format("{} {}", noun, key));
    map.erase(key);
  };
  for (const auto& key : profile.keys.selectors.use_type) drop(pod.annotations, key, "annotation");
  auto terms = pod.affinity.terms;
  bool takes_any_node = false;
  for (const auto& key : profile.keys.model_labels) {
    drop(pod.nodes.selector, key, "nodeSelector");
    std::size_t expressions = 0;
    for (auto& term : terms) {
      const auto erased = std::erase_if(term.labels, [&](const api::Requirement& each) { return each.key == key; });
      takes_any_node |= erased > 0 && term.empty();
      expressions += erased;
    }
    if (expressions > 0) dropped.push_back("node affinity on " + key);
  }
  if (takes_any_node) terms.clear();
  set_affinity(pod, std::move(terms));
  return dropped;
}

}  // namespace gpugate::admission
