#include "base/json/field.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/json/value.hpp>
#include <charconv>
#include <cmath>

#include "base/text.hpp"

namespace gpugate {
namespace {

bool find_path(const json::value& here, const json::value* target, std::vector<std::string>& path) {
  if (&here == target) return true;
  const auto descend = [&](std::string step, const json::value& child) {
    path.push_back(std::move(step));
    if (find_path(child, target, path)) return true;
    path.pop_back();
    return false;
  };
  if (const auto* object = here.if_object()) {
    for (const auto& member : *object) {
      if (descend(std::string(member.key()), member.value())) return true;
    }
  } else if (const auto* array = here.if_array()) {
    for (std::size_t i = 0; i < array->size(); ++i) {
      if (descend(std::to_string(i), (*array)[i])) return true;
    }
  }
  return false;
}

std::string with_path(const std::vector<std::string>& path, const std::string& cause) {
  std::string where;
  for (const auto& step : path) {
    if (parse_digits(step)) {
      where += "[" + step + "]";
    } else {
      where += (where.empty() ? "" : ".") + excerpt(step);
    }
  }
  return where.empty() ? cause : where + ": " + cause;
}

}  // namespace

FieldError::FieldError(std::vector<std::string> path, const std::string& cause)
    : std::runtime_error(with_path(path, cause)), path_(std::move(path)), cause_(cause) {}

Field::Field(const json::value& document) : Field(&document, &document, nullptr) {}

Field::Field(const json::value& document, const FieldFilter& filter) : Field(&document, &document, &filter) {}

Field::Field(const json::value* document, const json::value* value, const FieldFilter* filter)
    : document_(document),
      value_(value != nullptr && !value->is_null() ? value : nullptr),
      filter_(filter != nullptr && !filter->members.empty() ? filter : nullptr) {}

void Field::require_unfiltered() const {
  if (filter_ != nullptr) fail(fmt::format("a bug: all of {} is read, but the field filter drops some", filter_->key));
}

bool Field::is_object() const { return present() && value_->is_object(); }
bool Field::is_list() const { return present() && value_->is_array(); }
bool Field::is_number() const { return present() && value_->is_number(); }

Field Field::operator[](std::string_view key) const {
  const auto* filter = filter_ != nullptr ? filter_->for_member(key) : nullptr;
  if (filter_ != nullptr && filter == nullptr)
    fail(fmt::format("a bug: {} is read, but the field filter drops it", key));
  if (present() && !is_object()) expected("a mapping");
  return {document_, present() ? value_->get_object().if_contains(key) : nullptr, filter};
}

std::string_view Field::text() const {
  if (!present()) return {};
  if (!value_->is_string()) expected("text");
  return value_->get_string();
}

std::string Field::required(std::string_view key) const {
  auto found = (*this)[key].scalar();
  if (found.empty()) fail(fmt::format("{} is missing", key));
  return found;
}

std::string Field::scalar() const {
  if (!present()) return {};
  switch (value_->kind()) {
    case json::kind::int64:
      return std::to_string(value_->get_int64());
    case json::kind::uint64:
      return std::to_string(value_->get_uint64());
    case json::kind::double_:
      return fmt::format("{}", value_->get_double());
    case json::kind::bool_:
      return value_->get_bool() ? "true" : "false";
    default:
      return string();
  }
}

bool Field::flag(bool otherwise) const {
  if (!present()) return otherwise;
  if (value_->is_bool()) return value_->get_bool();
  // YAML 1.1 spellings, which kubectl accepts too.
  const std::string_view word = value_->is_string() ? text() : "";
  for (const std::string_view yes : {"true", "yes", "Yes", "YES", "on", "On", "ON"}) {
    if (word == yes) return true;
  }
  for (const std::string_view no : {"false", "no", "No", "NO", "off", "Off", "OFF"}) {
    if (word == no) return false;
  }
  expected("true or false");
}

std::int64_t Field::integer(std::int64_t otherwise) const {
  if (!present()) return otherwise;
  if (value_->is_int64()) return value_->get_int64();
  constexpr double exact_below = 1e15;
  const double value = number();
  if (value != std::floor(value) || std::abs(value) > exact_below) expected("a whole number");
  return static_cast<std::int64_t>(value);
}

std::int64_t Field::integer_in(std::int64_t least, std::int64_t most) const {
  const auto value = integer();
  if (value < least || value > most) expected(fmt::format("a number from {} to {}", least, most));
  return value;
}

double Field::number(double otherwise) const {
  if (!present()) return otherwise;
  if (is_number()) return value_->to_number<double>();
  const std::string_view digits = value_->is_string() ? text() : "";
  double value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
  if (error != std::errc{} || end != digits.end() || !std::isfinite(value)) expected("a number");
  return value;
}

std::size_t Field::choice(std::span<const std::string_view> words) const {
  const auto found = std::ranges::find(words, scalar());
  if (found == words.end()) expected(fmt::format("one of {}", fmt::join(words, ", ")));
  return static_cast<std::size_t>(found - words.begin());
}

std::vector<Field> Field::items() const {
  std::vector<Field> fields;
  if (!present()) return fields;
  if (!is_list()) expected("a list");
  fields.reserve(value_->get_array().size());
  for (const auto& item : value_->get_array()) fields.push_back({document_, &item, filter_});
  return fields;
}

std::vector<std::pair<std::string_view, Field>> Field::members() const {
  require_unfiltered();
  std::vector<std::pair<std::string_view, Field>> fields;
  if (!present()) return fields;
  if (!is_object()) expected("a mapping");
  fields.reserve(value_->get_object().size());
  for (const auto& member : value_->get_object())
    fields.emplace_back(member.key(), Field{document_, &member.value(), nullptr});
  return fields;
}

std::vector<std::string> Field::strings() const {
  std::vector<std::string> texts;
  for (const auto& item : items()) texts.push_back(item.scalar());
  return texts;
}

StringMap Field::string_map() const {
  require_unfiltered();
  StringMap map;
  if (!present()) return map;
  if (!is_object()) expected("a mapping");
  map.reserve(value_->get_object().size());
  for (const auto& member : value_->get_object()) {
    if (const auto* text = member.value().if_string()) {
      map.add(member.key(), *text);
    } else {
      map.add(member.key(), Field{document_, &member.value(), nullptr}.scalar());
    }
  }
  return map;
}

void Field::allow_only(const std::vector<std::string>& keys) const {
  constexpr std::size_t any_distance = 1000;
  for (const auto& member : members()) {
    if (includes(keys, member.first)) continue;
    auto where = path();
    where.emplace_back(member.first);
    const auto guess = nearest(member.first, keys, any_distance);
    throw FieldError(std::move(where),
                     guess ? fmt::format("unknown key; did you mean \"{}\"?", *guess) : "unknown key");
  }
}

std::vector<std::string> Field::path() const {
  std::vector<std::string> steps;
  if (present()) find_path(*document_, value_, steps);
  return steps;
}

void Field::fail(const std::string& cause) const { throw FieldError(path(), cause); }

void Field::expected(std::string_view what) const {
  std::string found = "nothing";
  if (is_object()) {
    found = "a mapping";
  } else if (is_list()) {
    found = "a list";
  } else if (present()) {
    found = '"' + excerpt(scalar()) + '"';
  }
  fail(fmt::format("expected {}, found {}", what, found));
}

}  // namespace gpugate
