#pragma once

#include "base/json/field.hpp"
#include "webhook/admission/cluster_state.hpp"

// The one reader for each kind of object, whether it comes in a review, a watch or a file. All throw FieldError.
// A field that is read here must be named in sieves.cpp.
namespace gpugate::admission {

devices::Pod read_pod(const Field& object, const devices::Catalog& catalog);
devices::NodeFacts read_node(const Field& object);
quota::Quota read_quota(const Field& object, const Config& config);
quota::Queue read_queue(const Field& object, quota::QueueKind kind);

/// The UID of the controller that owns the object, or nothing.
std::string read_owner(const Field& metadata);

/// Versions are compared as numbers, which holds on every API server backed by etcd. 0 if there is none.
std::uint64_t parse_version(std::string_view text);

/// "apps" for "apps/v1"; empty for "v1".
std::string_view group_of(std::string_view api_version);

}  // namespace gpugate::admission
