#pragma once

#include "devices/inventory/pool.hpp"
#include "quota/ledger/ledger.hpp"

namespace gpugate::config {

enum class Mode : std::uint8_t { enforce, warn, observe };
inline constexpr std::array<std::string_view, 3> mode_names{"enforce", "warn", "observe"};

enum class NeverFits : std::uint8_t { deny, warn, automatic };
enum class Severity : std::uint8_t { allow, warn, deny };

/// The checks that an exemption lifts.
struct Lifted {
  bool policy = false;
  bool never_fits = false;
  bool quota = false;
};

struct Exemption {
  std::string name_space;
  std::string service_account;  // empty for all of them
  Lifted lifted;
};

/// The profiles that can be changed from the top of the file, as well as under `profiles`.
inline constexpr std::array<std::string_view, 3> top_level_profiles{"hami", "volcano", "kai"};

/// The configuration, as the pipeline and the cache use it.
struct Config {
  Mode mode = Mode::enforce;
  NeverFits never_fits = NeverFits::automatic;
  std::vector<std::string> exempt_namespaces{"kube-system", "kai-resource-reservation", "kai-scale-adjust"};
  std::vector<Exemption> exemptions;
  bool annotate = true;
  bool deny_node_name = true;
  bool deny_privileged = true;
  bool deny_disable_control = true;
  Severity visible_devices = Severity::warn;
  std::int64_t new_node_seconds = 600;  // for so long, a node's labels may be yet to come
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
  [[nodiscard]] Lifted lifted_for(const api::Pod& pod) const;
};

}  // namespace gpugate::config
