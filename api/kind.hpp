#pragma once

#include <string>

#include "base/json/field_filter.hpp"

namespace gpugate::api {

/// A kind of object: what the API server calls it, and which of its fields gpugate reads.
struct Kind {
  std::string_view api_version;
  std::string_view name;
  std::string_view plural;
  bool namespaced = false;
  bool optional = false;  // its CRD may not be installed, or an older chart may give no right to list it
  FieldFilter filter;
  /// Set where one object of the kind is all that gpugate reads.
  std::string_view only_namespace{};
  std::string_view only_name{};

  /// As kubectl writes it: "pods", "configmaps/name", or "queues.scheduling.volcano.sh".
  [[nodiscard]] std::string resource() const;
  /// In any version.
  [[nodiscard]] bool is(std::string_view group, std::string_view kind) const;
  bool operator==(const Kind& other) const { return api_version == other.api_version && name == other.name; }
};

/// "apps" for "apps/v1"; empty for "v1".
std::string_view group_of(std::string_view api_version);

}  // namespace gpugate::api
