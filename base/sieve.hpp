#pragma once

#include <boost/json/value.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "base/field.hpp"

namespace gpugate {

/// Names the members of a JSON object that are worth keeping. One with no members keeps everything beneath it.
/// Lists are looked through: the sieve applies to each item.
struct Sieve {
  std::string_view key;
  std::vector<Sieve> members{};
  /// If any are given, an item of this list that opens with another `name` is of no use, and may be kept as null.
  std::vector<std::string> item_names{};

  /// Null if the member is not kept.
  [[nodiscard]] const Sieve* for_member(std::string_view name) const {
    if (members.empty()) return this;
    for (const auto& member : members) {
      if (member.key.size() == name.size() && member.key.front() == name.front() && member.key == name) return &member;
    }
    return nullptr;
  }
};

struct SieveLimits {
  std::size_t depth;
  std::size_t kept_values;
  bool unique_keys = false;
};

struct Sifted {
  /// After an error, what had been read until then.
  json::value value;
  std::string error;
  std::size_t bytes_read = 0;
  bool more_follows = false;  // the only error is that the text goes on after a whole value
};

/// Parses JSON, checking all of it but building only what the sieve keeps.
Sifted sift(std::string_view text, const Sieve& sieve, SieveLimits limits, json::storage_ptr storage = {});

/// The same with no short cut: Boost.JSON reads every byte.
Sifted sift_in_full(std::string_view text, const Sieve& sieve, SieveLimits limits, json::storage_ptr storage = {});

}  // namespace gpugate
