#pragma once

#include <string_view>
#include <vector>

namespace gpugate {

/// Names the members of a JSON object that are worth building. One with no members keeps everything beneath it.
/// Lists are looked through: the filter applies to each item.
struct FieldFilter {
  std::string_view key;
  std::vector<FieldFilter> members{};

  /// Null if the member is dropped.
  [[nodiscard]] const FieldFilter* for_member(std::string_view name) const {
    if (members.empty()) return this;
    for (const auto& member : members) {
      if (member.key.size() == name.size() && member.key.front() == name.front() && member.key == name) return &member;
    }
    return nullptr;
  }
};

/// Keeps what either keeps.
FieldFilter operator|(FieldFilter first, const FieldFilter& second);

}  // namespace gpugate
