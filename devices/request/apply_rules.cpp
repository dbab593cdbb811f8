#include "devices/request/apply_rules.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.hpp"

namespace gpugate::devices {
namespace {

using Error = std::optional<std::string>;

std::optional<std::string> look_at(const Subject& subject, const Draft& draft) {
  if (subject.value) {
    const auto& figure = draft.effective[*subject.value];
    return figure ? std::optional(std::to_string(*figure)) : std::nullopt;
  }
  const auto* text = draft.pod->annotations.find(subject.annotation);
  return text != nullptr ? std::optional(*text) : std::nullopt;
}

bool holds(const Guard& guard, const Draft& draft) {
  const auto actual = look_at(guard.subject, draft);
  switch (guard.test) {
    case Guard::Test::present:
      return actual.has_value();
    case Guard::Test::absent:
      return !actual;
    case Guard::Test::equals:
      return actual == guard.operand;
    case Guard::Test::differs:
      return actual != guard.operand;
    case Guard::Test::above:
      return actual && parse_digits(*actual) > parse_digits(guard.operand);
  }
  return false;
}

bool is_legal(const Check& check, const std::string& actual) {
  if (!check.one_of.empty()) return includes(check.one_of, actual);
  const auto number = parse_digits(actual);
  return number && *number >= check.min.value_or(0) && *number <= check.max.value_or(*number) &&
         (*number % check.multiple_of == 0 || includes(check.except, actual));
}

std::string legal_values(const Check& check) {
  if (check.one_of.size() == 1) return check.one_of.front();
  if (!check.one_of.empty()) return fmt::format("one of {}", fmt::join(check.one_of, ", "));
  std::vector<std::string> parts;
  if (check.multiple_of > 1) {
    parts.push_back(fmt::format("{}{}a multiple of {}", fmt::join(check.except, ", "),
                                check.except.empty() ? "" : " or ", check.multiple_of));
  }
  if (check.min && check.multiple_of == 1) parts.push_back(fmt::format("at least {}", *check.min));
  if (check.max) parts.push_back(fmt::format("at most {}", *check.max));
  return fmt::format("{}", fmt::join(parts, " and "));
}

struct Action {
  const PerValue<std::string>* resources;
  Draft* draft;
  Edits* edits;

  Error operator()(const Check& check) const {
    const auto actual = look_at(check.subject, *draft);
    if (!draft->checked || !actual || is_legal(check, *actual)) return std::nullopt;
    const auto name =
        check.subject.value ? (*resources)[*check.subject.value] : "annotation " + check.subject.annotation;
    return fmt::format("{} is {}, but must be {}", name, excerpt(*actual), legal_values(check));
  }

  Error operator()(const Round& round) const {
    const auto figure = draft->effective[round.value];
    if (!figure || *figure == round.largest) return std::nullopt;
    if (round.ceiling && *figure > *round.ceiling) {
      if (!draft->checked) return std::nullopt;
      return fmt::format("{} is {}, but must be at most {} (the sizes are {}{}{})", (*resources)[round.value], *figure,
                         *round.ceiling, fmt::join(round.sizes, ", "), round.sizes.empty() ? "" : " and ",
                         round.largest);
    }
    const auto size = std::ranges::lower_bound(round.sizes, *figure);
    draft->write(round.value, size != round.sizes.end() ? *size : round.largest);
    return std::nullopt;
  }

  Error operator()(const Assign& assign) const {
    const auto from = assign.from ? draft->effective[*assign.from] : 1;
    if (!from) return std::nullopt;
    const auto over = std::max<std::int64_t>(assign.over.value_or(draft->effective[Value::count].value_or(1)), 1);
    const auto figure = divide_up((Amount(*from) * assign.times).value(), over);
    draft->effective[assign.value] = figure;
    if (assign.patch) draft->written[assign.value] = figure;
    return std::nullopt;
  }

  Error operator()(const WriteText& write) const {
    if (!draft->checked) return std::nullopt;
    const auto& pod = *draft->pod;
    const auto& container = pod.containers[draft->container];
    if (write.if_absent && (write.is_env ? container.env : pod.annotations).contains(write.key)) return std::nullopt;
    std::string text = write.operand;
    if (write.source == WriteText::Source::count) text = std::to_string(draft->effective[Value::count].value_or(1));
    if (write.source == WriteText::Source::container) text = container.name;
    if (write.source == WriteText::Source::limit) text = container.limits.value(write.operand);
    if (text.empty()) return std::nullopt;
    if (write.is_env) {
      edits->set_env(pod, draft->container, write.key, text);
    } else {
      edits->set_annotation(pod, write.key, text);
    }
    return std::nullopt;
  }
};

}  // namespace

std::optional<std::string> apply_rules(const std::vector<Rule>& rules, const PerValue<std::string>& resources,
                                       Draft& draft, Edits& edits) {
  const Action action{&resources, &draft, &edits};
  for (const auto& rule : rules) {
    if (rule.when_routed && !draft.checked) continue;
    if (!std::ranges::all_of(rule.when, [&](const Guard& guard) { return holds(guard, draft); })) continue;
    if (auto error = std::visit(action, rule.action))
      return rule.because.empty() ? *error : *error + ": " + rule.because;
  }
  return std::nullopt;
}

}  // namespace gpugate::devices
