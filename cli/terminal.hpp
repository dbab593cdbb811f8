#pragma once

#include <iosfwd>

#include "base/json/field.hpp"

namespace gpugate::cli {

enum class Output : std::uint8_t { text, json, yaml };
enum class Style : std::uint8_t { plain, bold, dim, red, green, yellow };

/// A command's surroundings.
struct Terminal {
  std::istream* in;
  std::ostream* out;
  std::ostream* err;
  StringMap environment;
  bool coloured = false;
  bool is_interactive = false;  // `in` is a terminal

  static Terminal of_process();

  /// The text is made printable first, so that it cannot bring escapes of its own.
  [[nodiscard]] std::string paint(Style style, std::string_view text) const;
  /// A remark on standard error.
  void note(std::string_view text) const;
  void print(const json::value& document, Output output) const;
};

/// Rows whose columns line up. The last cell of a row takes whatever width it needs.
class Table {
 public:
  struct Cell {
    std::string text;
    Style style = Style::plain;
    bool right_aligned = false;
  };

  void add(std::vector<Cell> row) { rows_.push_back(std::move(row)); }
  void print(const Terminal& terminal, std::string_view indent) const;

 private:
  std::vector<std::vector<Cell>> rows_;
};

}  // namespace gpugate::cli
