#pragma once

#include "base/json/field.hpp"
#include "devices/request/edits.hpp"

namespace gpugate::admission {

/// The edits as minimal RFC 6902 operations, with requests kept equal to limits. Empty if there are none.
std::string render_patch(const api::Pod& pod, const devices::Edits& edits);

/// The key that one step of a JSON pointer stands for.
std::string unescaped(std::string_view token);

/// Does to the object what the API server would do with a patch from render_patch.
void apply_patch(json::value& object, std::string_view patch);

}  // namespace gpugate::admission
