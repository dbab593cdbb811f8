#pragma once

#include "api/kind.hpp"
#include "base/string_map.hpp"

namespace gpugate::kube {

/// Makes text safe as one segment of a path, or one value of a query.
std::string url_encode(std::string_view text);

/// The path of a collection or, with a name, of one object. An empty namespace means all, or none.
std::string path_of(std::string_view api_version, std::string_view plural, std::string_view name_space = {},
                    std::string_view name = {});
std::string path_of(const api::Kind& kind, std::string_view name_space = {}, std::string_view name = {});

/// Parameters with no value are left out.
std::string with_query(std::string path, const StringMap& parameters);

}  // namespace gpugate::kube
