#include "base/log.hpp"

#include <fmt/chrono.h>

#include <array>
#include <boost/json/object.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include "base/text.hpp"

namespace gpugate {
namespace {

std::string timestamp() {
  using std::chrono::system_clock;
  const auto now = system_clock::now();
  const auto millis = std::chrono::duration_cast<std::chrono::milliseconds>(now.time_since_epoch()).count() % 1000;
  return fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(system_clock::to_time_t(now)), millis);
}

}  // namespace

void Log::write(Level level, std::string_view message, Fields fields) const {
  if (level < least_ || !sink_) return;
  constexpr std::array names{"debug", "info", "warn", "error"};
  constexpr std::size_t longest_field = 2000;
  boost::json::object line;
  line["time"] = timestamp();
  line["level"] = names.at(static_cast<std::size_t>(level));
  line["msg"] = message;
  for (const auto& [key, value] : fields) line[key] = printable(value.substr(0, longest_field));
  sink_(boost::json::serialize(line));
}

}  // namespace gpugate
