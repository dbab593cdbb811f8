#pragma once

#include "quota/ledger/ledger.hpp"

namespace gpugate::test {

inline quota::Consumer consumer(const std::string& uid, const std::string& name, std::int64_t mib,
                                const std::string& owner = "") {
  return {uid, name, owner, {}, {{"hami", {Amount(1), Amount(mib), {}, {}}}}};
}

inline quota::Quota memory_quota(std::int64_t mib) {
  quota::Quota quota;
  quota.name = "budget";
  quota.limits = {{"memory", quota::Dimension::memory, "", 1, Amount(mib)}};
  return quota;
}

}  // namespace gpugate::test
