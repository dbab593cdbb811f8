#pragma once

#include "base/json/field.hpp"
#include "quota/ledger/ledger.hpp"

// A ledger as a ConfigMap. docs/quotas.md gives the format.
namespace gpugate::quota {

inline constexpr std::string_view ledger_label = "gpugate.io/ledger";

std::string ledger_name(std::string_view key);

/// The fields of the ConfigMap that are read.
FieldFilter ledger_filter();

StoredLedger decode_ledger(const Field& config_map);

/// In format 1, unless that cannot hold it. With a version other than 0, the API server takes it only if the ConfigMap
/// still has that version.
std::string encode_ledger(const Ledger& ledger, std::string_view key, std::uint64_t version);

}  // namespace gpugate::quota
