#pragma once

#include "cli/blocking_client.hpp"
#include "webhook/cache/cache.hpp"

namespace gpugate::cli {

struct Finding {
  enum class Level : std::uint8_t { ok, warning, problem };
  std::string check;
  Level level;
  std::string message;
  std::string fix;
};

/// The findings of one check.
class CheckReport {
 public:
  CheckReport(std::string check, std::vector<Finding>& findings)
      : check_(std::move(check)), findings_(&findings), first_(findings.size()) {}

  void warning(std::string message, std::string fix) {
    add(Finding::Level::warning, std::move(message), std::move(fix));
  }
  void problem(std::string message, std::string fix) {
    add(Finding::Level::problem, std::move(message), std::move(fix));
  }
  /// Said only if nothing was wrong.
  void otherwise(std::string message) {
    if (findings_->size() == first_) add(Finding::Level::ok, std::move(message), "");
  }

 private:
  void add(Finding::Level level, std::string message, std::string fix) {
    findings_->push_back({check_, level, std::move(message), std::move(fix)});
  }

  std::string check_;
  std::vector<Finding>* findings_;
  std::size_t first_;
};

/// gpugate as it is registered with the API server.
struct Installation {
  std::string name;
  std::string name_space;
  std::array<json::value, 2> configurations;  // mutating, validating; null if missing

  [[nodiscard]] std::vector<Field> webhooks() const;
};

void check_registration(const Installation& installation, config::Mode mode, CheckReport report);
/// `is_installed` is false for a configuration that the user is only trying out.
void check_conditions(const Installation& installation, const config::Config& config, bool is_installed,
                      CheckReport report);
void check_trust(const Installation& installation, BlockingClient& client, CheckReport report);
void check_readiness(const Installation& installation, BlockingClient& client, CheckReport report);
void check_priority(const Installation& installation, BlockingClient& client, CheckReport report);

std::string namespace_to_probe(const cache::ClusterState& state);
void check_path(const devices::Catalog& catalog, const std::string& name_space, config::Mode mode,
                BlockingClient& client, CheckReport report);

void check_cards(const cache::NodeStore& nodes, CheckReport report);
void check_modes(const cache::ClusterState& state, CheckReport report);
void check_quotas(const cache::ClusterState& state, CheckReport report);
void check_budgets(const cache::ClusterState& state, CheckReport report);
void check_usage(const cache::ClusterState& state, CheckReport report);
void check_pod(api::Pod pod, const cache::ClusterState& state, CheckReport& report);

}  // namespace gpugate::cli
