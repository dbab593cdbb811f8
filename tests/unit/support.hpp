#pragma once

#include <fmt/format.h>

#include "catch.hpp"
#include "config/reader.hpp"

namespace gpugate::test {

inline Document yaml(const std::string& text) { return parse_single(text, "test.yaml"); }

inline config::Config config(const std::string& text = "") { return config::read_config(yaml(text), yaml("")); }

/// The message of what `action` throws; empty if it does not throw.
template <class Action>
std::string error_of(Action action) {
  try {
    action();
  } catch (const std::exception& error) {
    return error.what();
  }
  return "";
}

}  // namespace gpugate::test
