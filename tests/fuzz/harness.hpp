#pragma once

#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "config/reader.hpp"

namespace gpugate::fuzz {

inline std::string_view as_text(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

inline void expect(bool holds) {
  if (!holds) std::abort();
}

inline const config::Config& default_config() {
  static const auto config = config::load_config({});
  return config;
}

}  // namespace gpugate::fuzz
