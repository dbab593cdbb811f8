#include "cli/doctor.hpp"

#include <fmt/format.h>

#include <ostream>

#include "base/files.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/sources.hpp"
#include "webhook/controllers/certificate_controller.hpp"

namespace gpugate::cli {
namespace {

constexpr std::array level_names{"ok", "warning", "problem"};

Installation find_installation(BlockingClient& client, const std::string& name, const std::string& name_space) {
  Installation installation{name, name_space, {}};
  for (std::size_t i = 0; i < controllers::webhook_collections.size(); ++i) {
    installation.configurations.at(i) =
        client.get(fmt::format("{}/{}", controllers::webhook_collections.at(i), kube::url_encode(name)));
  }
  for (const auto& webhook : installation.webhooks()) {
    if (installation.name_space.empty())
      installation.name_space = webhook["clientConfig"]["service"]["namespace"].string();
  }
  if (installation.name_space.empty()) installation.name_space = "gpugate";
  return installation;
}

/// What the chart gave the replicas, unless the user gives a file.
config::Config installed_config(BlockingClient& client, const Installation& installation,
                                const config::ConfigFiles& files) {
  json::value config_map;
  if (files.config.empty()) {
    config_map = client.get(kube::path_of("v1", "configmaps", installation.name_space, installation.name));
  }
  const auto load = [&](const std::string& path, const std::string& key) {
    return path.empty() ? parse_single(Field(config_map)["data"][key].string(), key)
                        : parse_single(read_file(path), path);
  };
  auto config =
      config::read_config(load(files.config, "config.yaml"), load(files.hami_device_config, "device-config.yaml"));
  config.exempt_namespaces.push_back(installation.name_space);
  return config;
}

void print_findings(const std::vector<Finding>& findings, Output output, const Terminal& terminal) {
  constexpr std::array styles{Style::green, Style::yellow, Style::red};
  json::array list;
  Table table;
  for (const auto& finding : findings) {
    const auto level = static_cast<std::size_t>(finding.level);
    list.push_back(json::object{{"check", finding.check},
                                {"level", level_names.at(level)},
                                {"message", finding.message},
                                {"fix", finding.fix}});
    table.add({{level_names.at(level), styles.at(level)}, {finding.check, Style::bold}, {finding.message}});
    if (!finding.fix.empty()) table.add({{}, {}, {"fix: " + finding.fix, Style::dim}});
  }
  if (output != Output::text) {
    terminal.print(json::object{{"findings", list}}, output);
    return;
  }
  table.print(terminal, "");
  *terminal.out << fmt::format(
      "\n{}, {}\n", counted(std::ranges::count(findings, Finding::Level::problem, &Finding::level), "problem"),
      counted(std::ranges::count(findings, Finding::Level::warning, &Finding::level), "warning"));
}

/// This needs no right but that of creating pods there.
std::vector<Finding> probe(BlockingClient& client, const std::string& name_space, const config::ConfigFiles& files) {
  const auto config = config::load_config(files);
  std::vector<Finding> findings;
  check_path(config.catalog, name_space, config.mode, client, {"path", findings});
  return findings;
}

std::vector<Finding> examine(BlockingClient& client, const std::string& webhook_name, const CommonOptions& common,
                             const Terminal& terminal) {
  const auto installation = find_installation(client, webhook_name, common.name_space);
  const auto config = installed_config(client, installation, common.files);
  cache::Cache cache(config, {});

  std::vector<Finding> pod_findings;
  CheckReport pods("pods", pod_findings);
  const auto check_each = [&](const api::Pod& pod) {
    cache.read([&](const cache::ClusterState& state) { check_pod(pod, state, pods); });
  };
  for (const auto* kind : cache.kinds()) {
    if (load_live(client, *kind, "", cache, check_each)) continue;
    if (!kind->optional) throw std::runtime_error(lacking(*kind, ""));
    terminal.note(lacking(*kind, "") + ", so the findings leave them out");
  }
  pods.otherwise("no existing pod would be refused today");

  std::vector<Finding> findings;
  check_registration(installation, config.mode, {"registration", findings});
  const bool is_installed = common.files.config.empty() && common.files.hami_device_config.empty();
  check_conditions(installation, config, is_installed, {"conditions", findings});
  check_trust(installation, client, {"trust", findings});
  check_readiness(installation, client, {"readiness", findings});
  check_priority(installation, client, {"priority", findings});
  cache.read([&](const cache::ClusterState& state) {
    const auto name_space = namespace_to_probe(state);
    check_path(config.catalog, name_space, state.mode(name_space), client, {"path", findings});
    check_cards(state.nodes, {"cards", findings});
    check_modes(state, {"modes", findings});
    check_quotas(state, {"quotas", findings});
    check_budgets(state, {"budgets", findings});
    check_usage(state, {"usage", findings});
  });
  findings.insert(findings.end(), pod_findings.begin(), pod_findings.end());
  return findings;
}

}  // namespace

int doctor(const CommonOptions& common, const DoctorOptions& options, const Terminal& terminal) {
  BlockingClient client(common, terminal);
  const auto findings = options.probe.empty() ? examine(client, options.webhook_name, common, terminal)
                                              : probe(client, options.probe, common.files);
  print_findings(findings, common.output, terminal);
  return std::ranges::count(findings, Finding::Level::problem, &Finding::level) > 0 ? 1 : 0;
}

}  // namespace gpugate::cli
