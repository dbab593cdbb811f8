#include "cli/terminal.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <boost/json/serialize.hpp>
#include <iostream>

#include "base/text.hpp"
#include "base/yaml/yaml.hpp"

namespace gpugate::cli {
namespace {

std::size_t width_of(std::string_view text) {
  const auto starts_a_character = [](char c) { return (static_cast<unsigned char>(c) & 0xc0U) != 0x80; };
  return static_cast<std::size_t>(std::ranges::count_if(printable(text), starts_a_character));
}

void write_json(std::ostream& out, const json::value& value, const std::string& indent) {
  const auto inner = indent + "  ";
  std::string_view separator = "\n";
  if (const auto* object = value.if_object(); object != nullptr && !object->empty()) {
    out << '{';
    for (const auto& member : *object) {
      out << std::exchange(separator, ",\n") << inner << json::serialize(member.key()) << ": ";
      write_json(out, member.value(), inner);
    }
    out << '\n' << indent << '}';
  } else if (const auto* list = value.if_array(); list != nullptr && !list->empty()) {
    out << '[';
    for (const auto& item : *list) {
      out << std::exchange(separator, ",\n") << inner;
      write_json(out, item, inner);
    }
    out << '\n' << indent << ']';
  } else {
    out << (value.is_double() ? Field(value).scalar() : json::serialize(value));
  }
}

}  // namespace

Terminal Terminal::of_process() {
  Terminal terminal{&std::cin, &std::cout, &std::cerr, {}};
  for (char** entry = environ; *entry != nullptr; entry = std::next(entry)) {
    const std::string_view variable = *entry;
    const auto equals = std::min(variable.find('='), variable.size());
    terminal.environment.add(variable.substr(0, equals), variable.substr(std::min(equals + 1, variable.size())));
  }
  terminal.coloured = isatty(STDOUT_FILENO) == 1 && terminal.environment.value("NO_COLOR").empty() &&
                      terminal.environment.value("TERM") != "dumb";
  terminal.is_interactive = isatty(STDIN_FILENO) == 1;
  return terminal;
}

std::string Terminal::paint(Style style, std::string_view text) const {
  constexpr std::array codes{0, 1, 2, 31, 32, 33};
  if (!coloured || style == Style::plain || text.empty()) return printable(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", codes.at(static_cast<std::size_t>(style)), printable(text));
}

void Terminal::note(std::string_view text) const { *err << "gpugate: " << printable(text) << '\n'; }

void Terminal::print(const json::value& document, Output output) const {
  if (output == Output::yaml) {
    *out << to_yaml(document);
  } else {
    write_json(*out, document, "");
    *out << '\n';
  }
}

void Table::print(const Terminal& terminal, std::string_view indent) const {
  std::vector<std::size_t> widths;
  for (const auto& row : rows_) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (i + 1 < row.size() || row[i].right_aligned) widths[i] = std::max(widths[i], width_of(row[i].text));
    }
  }
  for (const auto& row : rows_) {
    std::string line(indent);
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - std::min(widths[i], width_of(row[i].text)), ' ');
      const auto text = terminal.paint(row[i].style, row[i].text);
      line.append(row[i].right_aligned ? padding + text : text + padding).append("  ");
    }
    *terminal.out << line.substr(0, line.find_last_not_of(' ') + 1) << '\n';
  }
}

}  // namespace gpugate::cli
