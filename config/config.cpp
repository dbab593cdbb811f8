#include "config/config.hpp"

namespace gpugate::config {

Lifted Config::lifted_for(const api::Pod& pod) const {
  Lifted all;
  for (const auto& [name_space, account, lifted] : exemptions) {
    if (name_space != pod.name_space || (!account.empty() && account != pod.service_account)) continue;
    all = {all.policy || lifted.policy, all.never_fits || lifted.never_fits, all.quota || lifted.quota};
  }
  return all;
}

}  // namespace gpugate::config
