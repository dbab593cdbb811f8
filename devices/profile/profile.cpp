#include "devices/profile/profile.hpp"

#include "base/text.hpp"

namespace gpugate::devices {

std::vector<std::string> Profile::share_annotations() const {
  if (!asks_by_annotation()) return {};
  std::vector names{keys.shares.fraction, keys.shares.memory, keys.shares.container_request,
                    keys.shares.container_limit};
  std::erase(names, "");
  return names;
}

std::string_view Profile::share_among(const StringMap& annotations) const {
  const auto& shares = keys.shares;
  for (const auto& [key, value] : annotations) {
    for (const auto* pattern : {&shares.fraction, &shares.memory, &shares.container_request, &shares.container_limit}) {
      if (!pattern->empty() && match_wildcard(*pattern, key)) return key;
    }
  }
  return {};
}

std::map<std::string_view, std::string_view> Profile::frozen_among(const StringMap& annotations) const {
  std::map<std::string_view, std::string_view> frozen;
  for (const auto& [key, value] : annotations) {
    for (const auto& pattern : keys.frozen_annotations) {
      if (match_wildcard(pattern, key)) frozen[key] = value;
    }
  }
  return frozen;
}

}  // namespace gpugate::devices
