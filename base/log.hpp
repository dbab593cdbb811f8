#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <string_view>
#include <utility>

namespace gpugate {

/// Structured logging: one JSON object to a line, so that nobody's text can forge a line or a field.
class Log {
 public:
  enum class Level : std::uint8_t { debug, info, warn, error };
  using Fields = std::initializer_list<std::pair<std::string_view, std::string_view>>;
  using Sink = std::function<void(std::string_view line)>;

  /// Discards everything.
  Log() = default;
  Log(Level least, Sink sink) : least_(least), sink_(std::move(sink)) {}

  void debug(std::string_view message, Fields fields = {}) const { write(Level::debug, message, fields); }
  void info(std::string_view message, Fields fields = {}) const { write(Level::info, message, fields); }
  void warn(std::string_view message, Fields fields = {}) const { write(Level::warn, message, fields); }
  void error(std::string_view message, Fields fields = {}) const { write(Level::error, message, fields); }

 private:
  void write(Level level, std::string_view message, Fields fields) const;

  Level least_ = Level::error;
  Sink sink_;
};

}  // namespace gpugate
