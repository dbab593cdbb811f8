#include "devices/inventory/pool.hpp"

namespace gpugate::devices {
namespace {

/// "Tesla-T4" for the driver's "Tesla T4", and for a register's "NVIDIA-Tesla T4".
std::string product_label(std::string model, const Profile& profile) {
  const auto& prefix = profile.inventory.model_prefix;
  if (model.starts_with(prefix) && model.find(' ') != std::string::npos) model.erase(0, prefix.size());
  std::ranges::replace(model, ' ', '-');
  return model;
}

}  // namespace

StringMap labels_of(const Pool& pool, const Catalog& catalog) {
  auto labels = pool.labels;
  labels.add_if_absent("kubernetes.io/os", "linux");
  labels.add_if_absent("kubernetes.io/arch", "amd64");
  const auto& pooled = *catalog.find(pool.dialect);
  const auto add = [&](const std::vector<std::string>& keys, const std::string& value) {
    if (!keys.empty() && !value.empty()) labels.add_if_absent(keys.front(), value);
  };
  for (const auto& profile : catalog.all()) {
    if (!pooled.uses_cards_of(*catalog.find(profile.quota_of))) continue;
    add(profile.inventory.labels.model, product_label(pool.model, pooled));
    add(profile.inventory.labels.count, std::to_string(pool.cards));
    add(profile.inventory.labels.memory, std::to_string(pool.memory_mib));
  }
  return labels;
}

const Pool* pool_of(const api::Node& node, const Profile& profile, std::span<const Pool> pools,
                    const Catalog& catalog) {
  const auto is_on_node = [&](const StringMap::Entry& label) { return includes(node.labels, label); };
  const Pool* largest = nullptr;
  for (const auto& pool : pools) {
    if (catalog.find(pool.dialect)->quota_of != profile.quota_of || !std::ranges::all_of(pool.labels, is_on_node))
      continue;
    if (largest == nullptr || pool.memory_mib > largest->memory_mib) largest = &pool;
  }
  return largest;
}

}  // namespace gpugate::devices
