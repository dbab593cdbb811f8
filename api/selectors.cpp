#include "api/selectors.hpp"

#include "base/text.hpp"

namespace gpugate::api {

bool Requirement::accepts(const std::string* actual) const {
  switch (op) {
    case Operator::in:
      return actual != nullptr && std::ranges::binary_search(values, *actual);
    case Operator::not_in:
      return actual == nullptr || !std::ranges::binary_search(values, *actual);
    case Operator::exists:
      return actual != nullptr;
    case Operator::does_not_exist:
      return actual == nullptr;
    case Operator::greater:
    case Operator::less:
      break;
  }
  if (actual == nullptr || values.size() != 1) return false;
  const auto number = parse_digits(*actual);
  const auto bound = parse_digits(values.front());
  return number && bound && (op == Operator::greater ? *number > *bound : *number < *bound);
}

void NodeConstraints::set_terms(std::vector<AffinityTerm> required) {
  constexpr std::size_t most_expressions = 64;
  // A term can name only one node, so a pod that lists its nodes has many.
  Requirement named{"metadata.name", Requirement::Operator::in, {}};
  for (auto& term : required) {
    if (term.labels.empty() && term.name.size() == 1 && term.name.front().op == named.op) {
      std::ranges::move(term.name.front().values, std::back_inserter(named.values));
    } else {
      terms.push_back(std::move(term));
    }
  }
  std::ranges::sort(named.values);
  if (terms.size() < required.size()) terms.push_back({{}, {std::move(named)}});
  is_partial = expressions() > most_expressions;
  if (is_partial) terms.clear();
}

std::size_t NodeConstraints::expressions() const {
  std::size_t count = 0;
  for (const auto& term : terms) count += std::max<std::size_t>(term.labels.size() + term.name.size(), 1);
  return count;
}

std::vector<std::string> NodeConstraints::wanted(std::string_view key) const {
  if (const auto* value = selector.find(key)) return {*value};
  std::vector<std::string> values;
  for (const auto& term : terms) {
    for (const auto& requirement : term.labels) {
      if (requirement.key == key && requirement.op == Requirement::Operator::in)
        values.insert(values.end(), requirement.values.begin(), requirement.values.end());
    }
  }
  return values;
}

bool NodeConstraints::accepts(const std::string& name, const StringMap& labels) const {
  if (!node_name.empty() && node_name != name) return false;
  for (const auto& [key, wanted] : selector) {
    const auto* actual = labels.find(key);
    if (actual == nullptr || *actual != wanted) return false;
  }
  const auto matches = [&](const AffinityTerm& term) {
    return !term.empty() && selects(term.labels, labels) &&
           std::ranges::all_of(term.name, [&](const Requirement& r) { return r.accepts(&name); });
  };
  return terms.empty() || std::ranges::any_of(terms, matches);
}

bool Toleration::covers(const Taint& other) const {
  return (taint.key.empty() || taint.key == other.key) && (taint.effect.empty() || taint.effect == other.effect) &&
         (any_value || taint.value == other.value);
}

std::vector<Requirement> read_requirements(const Field& list, std::string_view key) {
  std::vector<Requirement> requirements;
  for (const auto& item : list.items()) {
    if (!item["operator"].present()) item.fail("operator is missing");
    const auto op = item["operator"].choice({"In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"});
    requirements.push_back({item[key].scalar(), static_cast<Requirement::Operator>(op), item["values"].strings()});
    std::ranges::sort(requirements.back().values);
  }
  return requirements;
}

std::vector<Requirement> read_label_selector(const Field& selector) {
  selector.allow_only({"matchLabels", "matchExpressions"});
  auto requirements = read_requirements(selector["matchExpressions"], "key");
  for (const auto& item : selector["matchExpressions"].items()) {
    const bool needs_values = item["operator"].choice({"In", "NotIn", "Exists", "DoesNotExist"}) < 2;
    static_cast<void>(item.required("key"));
    if (item["values"].items().empty() == needs_values)
      item.fail("In and NotIn need values, and Exists and DoesNotExist take none");
  }
  for (const auto& [key, value] : selector["matchLabels"].string_map())
    requirements.push_back({key, Requirement::Operator::in, {value}});
  return requirements;
}

bool selects(std::span<const Requirement> selector, const StringMap& labels) {
  return std::ranges::all_of(selector, [&](const Requirement& r) { return r.accepts(labels.find(r.key)); });
}

Taint read_taint(const Field& field) {
  return {field["key"].scalar(), field["value"].scalar(), field["effect"].scalar()};
}

}  // namespace gpugate::api
