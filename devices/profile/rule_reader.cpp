#include "base/json/section.hpp"
#include "devices/profile/profile_reader.hpp"

namespace gpugate::devices {
namespace {

constexpr std::int64_t largest_constant = 1'000'000'000;

std::int64_t constant(const Field& field, std::int64_t least = 0) { return field.integer_in(least, largest_constant); }

std::optional<std::int64_t> optional_constant(const Field& field) {
  return field.present() ? std::optional(constant(field)) : std::nullopt;
}

Value required_value(const Field& field) {
  if (!field["value"].present()) field.fail("value is missing");
  return read_value(field["value"]);
}

Subject read_subject(const Field& field) {
  if (field["value"].present() == field["annotation"].present()) field.fail("give either value or annotation");
  if (field["value"].present()) return {read_value(field["value"]), {}};
  return {std::nullopt, field.required("annotation")};
}

Guard read_guard(const Field& field) {
  field.allow_only({"value", "annotation", "is", "equals", "not", "above"});
  if (field.members().size() != 2) field.fail("a guard has a value or annotation, and one of is, equals, not, above");
  auto subject = read_subject(field);
  if (field["equals"].present()) return {subject, Guard::Test::equals, field["equals"].scalar()};
  if (field["not"].present()) return {subject, Guard::Test::differs, field["not"].scalar()};
  if (field["above"].present()) return {subject, Guard::Test::above, std::to_string(constant(field["above"]))};
  return {subject, static_cast<Guard::Test>(field["is"].choice({"present", "absent"})), {}};
}

Check read_check(const Field& field) {
  field.allow_only({"value", "annotation", "min", "max", "multipleOf", "except", "oneOf"});
  if (field.members().size() < 2) field.fail("a check needs min, max, multipleOf or oneOf");
  return {.subject = read_subject(field),
          .min = optional_constant(field["min"]),
          .max = optional_constant(field["max"]),
          .multiple_of = field["multipleOf"].present() ? constant(field["multipleOf"], 1) : 1,
          .except = field["except"].strings(),
          .one_of = field["oneOf"].strings()};
}

Round read_round(const Field& field) {
  field.allow_only({"value", "sizes", "largest", "ceiling"});
  if (!field["largest"].present()) field.fail("largest is missing");
  Round round{required_value(field), {}, constant(field["largest"], 1), optional_constant(field["ceiling"])};
  if (round.ceiling && *round.ceiling < round.largest) field["ceiling"].fail("must not be below largest");
  // HAMi's device configuration gives each size as a template with a memory.
  for (const auto& size : field["sizes"].items()) {
    round.sizes.push_back(constant(size.is_object() ? size["memory"] : size, 1));
    if (round.sizes.back() > round.largest) size.fail("must not be above largest");
  }
  std::ranges::sort(round.sizes);
  return round;
}

Assign read_assign(const Field& field, bool patch) {
  field.allow_only({"value", "to", "from", "times", "over"});
  if (field["to"].present() == field["from"].present()) field.fail("give either to or from");
  Assign assign;
  assign.value = required_value(field);
  assign.patch = patch;
  if (field["from"].present()) assign.from = read_value(field["from"]);
  assign.times = optional_constant(field[assign.from ? "times" : "to"]).value_or(1);
  if (field["over"].scalar() == "count") {
    assign.over.reset();
  } else if (field["over"].present()) {
    assign.over = constant(field["over"], 1);
  }
  return assign;
}

WriteText read_text(const Field& field) {
  field.allow_only({"env", "annotation", "to", "from", "fromLimit", "ifAbsent"});
  WriteText write;
  write.is_env = field["env"].present();
  write.key = field.required(write.is_env ? "env" : "annotation");
  write.if_absent = field["ifAbsent"].flag();
  if (field["from"].present()) {
    const bool from_count = field["from"].choice({"count", "container"}) == 0;
    write.source = from_count ? WriteText::Source::count : WriteText::Source::container;
  } else if (field["fromLimit"].present()) {
    write.source = WriteText::Source::limit;
    write.operand = field["fromLimit"].scalar();
  } else {
    write.operand = field.required("to");
  }
  return write;
}

Rule read_rule(const Field& field) {
  Rule rule;
  int actions = 0;
  for (const auto& [key, body] : field.members()) {
    if (key == "check") {
      rule.action = read_check(body);
    } else if (key == "round") {
      rule.action = read_round(body);
    } else if (key == "derive" || (key == "write" && body["value"].present())) {
      rule.action = read_assign(body, key == "write");
    } else if (key == "write") {
      rule.action = read_text(body);
    } else {
      continue;
    }
    ++actions;
  }
  if (actions != 1) field.fail("a rule has exactly one of check, round, write, derive");
  for (const auto& guard : field["when"].items()) rule.when.push_back(read_guard(guard));
  rule.when_routed = field["whenRouted"].flag();
  rule.because = field["because"].scalar();
  return rule;
}

}  // namespace

Value read_value(const Field& field) { return static_cast<Value>(field.choice(value_names)); }

std::vector<Rule> read_rules(const Field& list) {
  std::vector<Rule> rules;
  for (const auto& field : list.items()) {
    field.allow_only({"check", "round", "write", "derive", "when", "whenRouted", "because", "if", "unless"});
    auto rule = read_rule(field);
    if (field["if"].flag(true) && !field["unless"].flag(false)) rules.push_back(std::move(rule));
  }
  return rules;
}

}  // namespace gpugate::devices
