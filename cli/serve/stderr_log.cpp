#include "cli/serve/stderr_log.hpp"

#include <spdlog/async.h>
#include <spdlog/sinks/stdout_sinks.h>

namespace gpugate::cli {

Log stderr_log(Log::Level least) {
  struct Queue {
    std::shared_ptr<spdlog::async_logger> logger;
    // Last, so that its thread has written everything and ended before the logger goes.
    std::shared_ptr<spdlog::details::thread_pool> writer;
  };
  constexpr std::size_t queued_lines = 2048;
  auto queue = std::make_shared<Queue>();
  queue->writer = std::make_shared<spdlog::details::thread_pool>(queued_lines, 1);
  queue->logger = std::make_shared<spdlog::async_logger>("gpugate", std::make_shared<spdlog::sinks::stderr_sink_mt>(),
                                                         queue->writer, spdlog::async_overflow_policy::overrun_oldest);
  queue->logger->set_pattern("%v");
  return {least, [queue](std::string_view line) {
            queue->logger->log(spdlog::level::info, spdlog::string_view_t(line.data(), line.size()));
          }};
}

}  // namespace gpugate::cli
