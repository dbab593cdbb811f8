#include "quota/account.hpp"

namespace gpugate::quota {

const UsageIndex* CountedPods::index_for(std::string_view name) const {
  return single_ != nullptr ? single_ : lookup(*by_namespace_, name.substr(0, name.find('/')));
}

const LivePod* CountedPods::find(std::string_view name) const {
  const auto* index = index_for(name);
  return index != nullptr ? index->find(single_ != nullptr ? name : name.substr(name.find('/') + 1)) : nullptr;
}

Amount CountedPods::used(const Quota& quota, const Limit& limit) const {
  if (single_ != nullptr) return single_->used(quota, limit) + limit.used_elsewhere;
  Amount sum;
  for (const auto& member : members_) {
    if (const auto* index = lookup(*by_namespace_, member)) sum += index->used(quota, limit);
  }
  return sum;
}

std::size_t CountedPods::siblings_of(const Consumer& pod) const {
  const auto* index = index_for(pod.name);
  return index != nullptr ? index->owned_by(pod.owner) : 0;
}

}  // namespace gpugate::quota
