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

}  // namespace gpugate
