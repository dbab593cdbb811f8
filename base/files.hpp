#pragma once

#include <filesystem>
#include <string>

namespace gpugate {

/// The whole file. Throws std::runtime_error that names the file and the cause.
std::string read_file(const std::filesystem::path& path);

/// The same for a stream such as standard input, which `name` stands for in errors.
std::string read_stream(std::istream& stream, const std::string& name);

}  // namespace gpugate
