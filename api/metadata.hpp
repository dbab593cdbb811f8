#pragma once

#include "base/json/field.hpp"

namespace gpugate::api {

/// The `metadata` member of an object's filter: its name, namespace and version, and any others that are given.
FieldFilter metadata_filter(std::vector<FieldFilter> others = {});

/// Versions are compared as numbers, which holds on every API server backed by etcd. 0 if there is none.
std::uint64_t read_version(const Field& object);

/// Kubernetes writes every time in UTC, as 2006-01-02T15:04:05Z.
std::int64_t read_unix_time(const Field& field);

/// The UID of the controller that owns the object, or nothing.
std::string read_owner(const Field& object);
FieldFilter owner_filter();

}  // namespace gpugate::api
