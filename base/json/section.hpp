#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/json/field.hpp"

namespace gpugate {

/// A mapping in a configuration. It remembers which keys were asked for, so that `done` can refuse the others.
/// Each `read` leaves its target alone if the key is absent.
class Section {
 public:
  explicit Section(const Field& field) : field_(field) {}

  Field operator[](const std::string& key) {
    known_.push_back(key);
    return field_[key];
  }
  void read(const std::string& key, std::string& target) {
    if (const auto value = (*this)[key]; value.present()) target = value.scalar();
  }
  void read(const std::string& key, std::vector<std::string>& target) {
    if (const auto value = (*this)[key]; value.present()) target = value.strings();
  }
  void read(const std::string& key, bool& target) { target = (*this)[key].flag(target); }
  template <class Number>
  void read(const std::string& key, Number& target, std::int64_t least, std::int64_t most) {
    if (const auto value = (*this)[key]; value.present()) target = static_cast<Number>(value.integer_in(least, most));
  }
  /// The words stand for the enumerators, in order.
  template <class Enum>
  void read(const std::string& key, Enum& target, std::initializer_list<std::string_view> words) {
    if (const auto value = (*this)[key]; value.present()) target = static_cast<Enum>(value.choice(words));
  }
  void done() const { field_.allow_only(known_); }

 private:
  Field field_;
  std::vector<std::string> known_;
};

}  // namespace gpugate
