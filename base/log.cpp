#include "base/log.hpp"

#include <fmt/chrono.h>
#include <spdlog/async.h>
#include <spdlog/sinks/stdout_sinks.h>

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

Log Log::to_stderr(Level least) {
  struct Output {
    std::shared_ptr<spdlog::async_logger> logger;
    // Last, so that its thread has written everything and ended before the logger goes.
    std::shared_ptr<spdlog::details::thread_pool> writer;
  };
  constexpr std::size_t queued_lines = 2048;
  auto output = std::make_shared<Output>();
  output->writer = std::make_shared<spdlog::details::thread_pool>(queued_lines, 1);
  output->logger =
      std::make_shared<spdlog::async_logger>("gpugate", std::make_shared<spdlog::sinks::stderr_sink_mt>(),
                                             output->writer, spdlog::async_overflow_policy::overrun_oldest);
  output->logger->set_pattern("%v");
  return {least, [output](std::string_view line) {
            output->logger->log(spdlog::level::info, spdlog::string_view_t(line.data(), line.size()));
          }};
}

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
