#include "base/files.hpp"

#include <fmt/format.h>

#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

namespace gpugate {

std::string read_stream(std::istream& stream, const std::string& name) {
  constexpr std::size_t largest_mib = 256;
  std::string bytes;
  std::array<char, 1U << 16U> block{};
  while (stream.read(block.data(), block.size()) || stream.gcount() > 0) {
    bytes.append(block.data(), static_cast<std::size_t>(stream.gcount()));
    if (bytes.size() > largest_mib << 20U) {
      throw std::runtime_error(fmt::format("{}: larger than {} MiB", name, largest_mib));
    }
  }
  if (stream.bad()) throw std::system_error(errno, std::generic_category(), name);
  return bytes;
}

std::string read_file(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::system_error(errno, std::generic_category(), path.string());
  return read_stream(file, path.string());
}

}  // namespace gpugate
