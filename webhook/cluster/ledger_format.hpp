#pragma once

#include "base/json/field.hpp"
#include "quota/ledger.hpp"

// A ledger as a ConfigMap. docs/quotas.md gives the format.
namespace gpugate::cluster {

inline constexpr std::string_view ledger_label = "gpugate.io/ledger";

std::string ledger_name(std::string_view name_space);

struct StoredLedger {
  enum class State : std::uint8_t {
    missing,
    good,
    damaged,  // it is started afresh, like a missing one
    newer,    // a later release wrote it, so it must be left alone
  };

  State state = State::missing;
  std::uint64_t version = 0;  // of the ConfigMap
  quota::Ledger ledger;
};

StoredLedger decode_ledger(const Field& config_map);

/// With a version other than 0, the API server takes it only if the ConfigMap still has that version.
std::string encode_ledger(const quota::Ledger& ledger, std::string_view name_space, std::uint64_t version);

}  // namespace gpugate::cluster
