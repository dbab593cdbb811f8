// Prints charts/gpugate/files/match-names.yaml, for ./dev generate.

#include "config/match_names.hpp"

#include <iostream>

#include "cli/terminal.hpp"

int main() {
  try {
    const auto terminal = gpugate::cli::Terminal::of_process();
    std::cout << "# Written by ./dev generate, from config/match_names.cpp and devices/profiles. Do not edit.\n";
    terminal.print(gpugate::config::match_names_for_chart(), gpugate::cli::Output::yaml);
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
