#pragma once

#include <boost/json/value.hpp>
#include <stdexcept>

#include "base/json/field.hpp"

namespace gpugate {

inline constexpr std::size_t deepest_nesting = 100;
/// How many values aliases may add to one file. Each 16 bytes of text counts as a value.
inline constexpr std::size_t most_aliased_values = 1'000'000;

class SyntaxError : public std::runtime_error {
 public:
  SyntaxError(int line, const std::string& cause) : std::runtime_error(cause), line_(line) {}
  [[nodiscard]] int line() const { return line_; }

 private:
  int line_;
};

/// Every document, empty ones as null, with scalars typed as kubectl types them. Throws SyntaxError.
std::vector<json::value> parse_yaml(const std::string& text);

/// The line of the value at the path in that document, or of its nearest ancestor that is written out.
int find_line(const std::string& text, std::size_t document, const std::vector<std::string>& path);

std::string to_yaml(const json::value& value);

}  // namespace gpugate
