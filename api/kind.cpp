#include "api/kind.hpp"

#include <fmt/format.h>

namespace gpugate::api {

std::string Kind::resource() const {
  if (!only_name.empty()) return fmt::format("{}/{}", plural, only_name);
  const auto group = group_of(api_version);
  return group.empty() ? std::string(plural) : fmt::format("{}.{}", plural, group);
}

bool Kind::is(std::string_view group, std::string_view kind) const {
  return kind == name && group == group_of(api_version);
}

std::string_view group_of(std::string_view api_version) {
  const auto slash = api_version.find('/');
  return slash == std::string_view::npos ? std::string_view{} : api_version.substr(0, slash);
}

}  // namespace gpugate::api
