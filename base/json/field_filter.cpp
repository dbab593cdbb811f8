#include "base/json/field_filter.hpp"

#include <algorithm>

namespace gpugate {

FieldFilter operator|(FieldFilter first, const FieldFilter& second) {
  if (first.members.empty() || second.members.empty()) return {first.key};
  for (const auto& member : second.members) {
    const auto same = std::ranges::find(first.members, member.key, &FieldFilter::key);
    if (same == first.members.end()) {
      first.members.push_back(member);
    } else {
      *same = *same | member;
    }
  }
  return first;
}

}  // namespace gpugate
