#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "base/json/field_filter.hpp"
#include "base/string_map.hpp"

// Declared here so that code which only reads does not pay for Boost.JSON's headers.
namespace boost::json {
class value;  // NOLINT(readability-identifier-naming): Boost names it
}

namespace gpugate {

namespace json = boost::json;

/// Something in a document has the wrong shape. The path lets a caller that knows the file find the line.
class FieldError : public std::runtime_error {
 public:
  FieldError(std::vector<std::string> path, const std::string& cause);
  [[nodiscard]] const std::vector<std::string>& path() const { return path_; }
  [[nodiscard]] const std::string& cause() const { return cause_; }

 private:
  std::vector<std::string> path_;
  std::string cause_;
};

/// A place in a JSON document. What is absent or null reads as empty; a wrong type throws FieldError.
/// The document and the filter must outlive it.
class Field {
 public:
  /// An absent field.
  Field() = default;
  explicit Field(const json::value& document);
  /// For a document that was parsed through a filter. To read a field that the filter drops is a bug, and throws
  /// FieldError whether or not this document had that field.
  Field(const json::value& document, const FieldFilter& filter);

  [[nodiscard]] bool present() const { return value_ != nullptr; }
  [[nodiscard]] bool is_object() const;
  [[nodiscard]] bool is_list() const;
  [[nodiscard]] bool is_number() const;
  /// Only for a field that is present.
  [[nodiscard]] const json::value& json() const { return *value_; }
  [[nodiscard]] Field operator[](std::string_view key) const;

  [[nodiscard]] std::string_view text() const;
  [[nodiscard]] std::string string() const { return std::string(text()); }
  /// A field that must be there, and not empty.
  [[nodiscard]] std::string required(std::string_view key) const;
  /// A string, number or boolean as text, since people quote them or not as they please.
  [[nodiscard]] std::string scalar() const;
  [[nodiscard]] bool flag(bool otherwise = false) const;
  [[nodiscard]] std::int64_t integer(std::int64_t otherwise = 0) const;
  [[nodiscard]] std::int64_t integer_in(std::int64_t least, std::int64_t most) const;
  [[nodiscard]] double number(double otherwise = 0) const;
  /// The position of the text among `words`.
  [[nodiscard]] std::size_t choice(std::span<const std::string_view> words) const;
  [[nodiscard]] std::size_t choice(std::initializer_list<std::string_view> words) const {
    return choice(std::span(words));
  }

  [[nodiscard]] std::vector<Field> items() const;
  [[nodiscard]] std::vector<std::pair<std::string_view, Field>> members() const;
  [[nodiscard]] std::vector<std::string> strings() const;
  [[nodiscard]] StringMap string_map() const;

  /// Throws for any other key, naming the nearest known one.
  void allow_only(const std::vector<std::string>& keys) const;
  [[noreturn]] void fail(const std::string& cause) const;
  /// The keys and indexes that lead here. Found by search, so that reading costs nothing until it is needed.
  [[nodiscard]] std::vector<std::string> path() const;

 private:
  Field(const json::value* document, const json::value* value, const FieldFilter* filter);
  void require_unfiltered() const;
  [[noreturn]] void expected(std::string_view what) const;

  const json::value* document_ = nullptr;
  const json::value* value_ = nullptr;
  const FieldFilter* filter_ = nullptr;  // null if all that is beneath was kept
};

}  // namespace gpugate
