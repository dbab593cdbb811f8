#include <sched.h>

#include <fstream>

#include "base/amount.hpp"
#include "base/text.hpp"
#include "webhook/server/listener.hpp"

namespace gpugate::server {
namespace {

/// The file's first line, which is empty if it cannot be read.
std::string line_in(const char* path) {
  std::ifstream file(path);
  std::string line;
  std::getline(file, line);
  return line;
}

/// In a container, these paths are its own cgroup's.
std::optional<std::int64_t> cgroup_cores() {
  auto limit = line_in("/sys/fs/cgroup/cpu.max");
  if (limit.empty()) {
    limit = line_in("/sys/fs/cgroup/cpu/cpu.cfs_quota_us") + " " + line_in("/sys/fs/cgroup/cpu/cpu.cfs_period_us");
  }
  const auto parts = split(limit, ' ');
  const auto quota = parse_digits(parts.front());
  const auto period = parse_digits(parts.back());
  return quota && period && *period > 0 ? std::optional(divide_up(*quota, *period)) : std::nullopt;
}

}  // namespace

std::size_t available_cores() {
  cpu_set_t allowed{};
  const std::int64_t cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  return static_cast<std::size_t>(std::max<std::int64_t>(std::min(cores, cgroup_cores().value_or(cores)), 1));
}

}  // namespace gpugate::server
