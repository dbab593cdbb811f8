#pragma once

#include "devices/inventory/node_reader.hpp"
#include "quota/ledger/ledger.hpp"

namespace gpugate::config {

enum class Mode : std::uint8_t { enforce, warn };

/// The profiles that can be changed from the top of the file, as well as under `profiles`.
inline constexpr std::array<std::string_view, 3> top_level_profiles{"hami", "volcano", "kai"};

/// The configuration, as the pipeline and the cache use it.
struct Config {
  Mode mode = Mode::enforce;
  Mode never_fits = Mode::enforce;
  std::vector<std::string> exempt_namespaces{"kube-system", "kai-resource-reservation", "kai-scale-adjust"};
  bool deny_node_name = true;
  bool deny_privileged = true;
  bool deny_disable_control = true;
  devices::Catalog catalog;
  std::vector<quota::Limit> known_limits;
  std::vector<devices::Pool> pools;
  quota::Timing ledger;

  /// A scheduler's own pods, which stand in for others and so are counted nowhere.
  [[nodiscard]] bool is_helper(std::string_view name_space) const {
    return includes(catalog.helper_namespaces(), name_space);
  }
  [[nodiscard]] bool is_exempt(std::string_view name_space) const {
    return includes(exempt_namespaces, name_space) || is_helper(name_space);
  }
};

}  // namespace gpugate::config
