#pragma once

#include <boost/json/value.hpp>
#include <string>

#include "base/json/field.hpp"
#include "base/json/field_filter.hpp"

namespace gpugate {

struct JsonLimits {
  std::size_t depth;
  std::size_t kept_values;
  bool unique_keys = false;
};

struct ParsedJson {
  /// After an error, what had been read until then.
  json::value value;
  std::string error;
  std::size_t bytes_read = 0;
  bool more_follows = false;  // the only error is that the text goes on after a whole value
};

/// Boost.JSON checks all of the text, and only what the filter keeps is built.
ParsedJson parse_json(std::string_view text, const FieldFilter& filter, JsonLimits limits,
                      json::storage_ptr storage = {});

}  // namespace gpugate
