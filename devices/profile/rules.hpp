#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace gpugate::devices {

/// The four figures that a container can ask for.
enum class Value : std::uint8_t { count, memory, percentage, cores };
inline constexpr std::array all_values{Value::count, Value::memory, Value::percentage, Value::cores};
inline constexpr std::array<std::string_view, 4> value_names{"count", "memory", "percentage", "cores"};

template <class Item>
class PerValue {
 public:
  Item& operator[](Value value) { return items_.at(static_cast<std::size_t>(value)); }
  const Item& operator[](Value value) const { return items_.at(static_cast<std::size_t>(value)); }

 private:
  std::array<Item, all_values.size()> items_{};
};

using Figures = PerValue<std::optional<std::int64_t>>;

/// What a guard or a check looks at: a figure of the container, or else an annotation of the pod.
struct Subject {
  std::optional<Value> value;
  std::string annotation;
};

struct Guard {
  enum class Test : std::uint8_t { present, absent, equals, differs, above };
  Subject subject;
  Test test = Test::present;
  std::string operand;
};

/// Refuses a subject that is present and not legal.
struct Check {
  Subject subject;
  std::optional<std::int64_t> min;
  std::optional<std::int64_t> max;
  std::int64_t multiple_of = 1;
  std::vector<std::string> except;  // legal although no multiple
  std::vector<std::string> one_of;
};

/// Patches a figure up to the first size that holds it, or else to `largest`. Refuses one above the ceiling.
struct Round {
  Value value = Value::memory;
  std::vector<std::int64_t> sizes;
  std::int64_t largest = 0;
  std::optional<std::int64_t> ceiling;
};

/// value := from x times / over, rounded up. A `write` patches the pod; a `derive` changes only the price.
struct Assign {
  Value value = Value::count;
  bool patch = false;
  std::optional<Value> from;  // 1 if not given
  std::int64_t times = 1;
  std::optional<std::int64_t> over = 1;  // the count if not given
};

/// Patches in an annotation or a variable.
struct WriteText {
  enum class Source : std::uint8_t { constant, count, container, limit };
  bool is_env = false;
  std::string key;
  Source source = Source::constant;
  std::string operand;
  bool if_absent = false;
};

struct Rule {
  std::vector<Guard> when;
  std::variant<Check, Round, Assign, WriteText> action;
  std::string because;
  bool when_routed = false;  // another scheduler's pod is not even priced by it
};

}  // namespace gpugate::devices
