#include <unistd.h>

#include <iostream>
#include <span>

#include "cli/commands.hpp"

int main(int argc, char** argv) {
  gpugate::cli::Terminal terminal{&std::cin, &std::cout, &std::cerr, {}};
  for (char** entry = environ; *entry != nullptr; entry = std::next(entry)) {
    const std::string_view variable = *entry;
    const auto equals = std::min(variable.find('='), variable.size());
    terminal.environment.add(variable.substr(0, equals), variable.substr(std::min(equals + 1, variable.size())));
  }
  terminal.coloured = isatty(STDOUT_FILENO) == 1 && terminal.environment.value("NO_COLOR").empty() &&
                      terminal.environment.value("TERM") != "dumb";
  const std::span arguments(argv, static_cast<std::size_t>(argc));
  return gpugate::cli::run({arguments.begin(), arguments.end()}, terminal);
}
