#pragma once

#include "quota/ledger.hpp"

namespace gpugate::test {

inline quota::Consumer consumer(const std::string& uid, const std::string& name, std::int64_t mib,
                                const std::string& owner = "") {
  return {uid, name, owner, {}, {{"hami", {quota::Amount(1), quota::Amount(mib), {}, {}}}}};
}

inline quota::Quota memory_quota(std::int64_t mib) {
  quota::Quota quota;
  quota.name = "budget";
  quota.limits = {{"memory", quota::Dimension::memory, "", 1, quota::Amount(mib)}};
  return quota;
}

}  // namespace gpugate::test
