#include "cli/doctor.hpp"

#include <fmt/format.h>

#include <ostream>

#include "base/files.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/sources.hpp"
#include "webhook/admission/objects.hpp"
#include "webhook/cluster/certificate_keeper.hpp"

namespace gpugate::cli {
namespace {

constexpr std::array level_names{"ok", "warning", "problem"};

Installation find_installation(Session& session, const std::string& name, const std::string& name_space) {
  Installation installation{name, name_space, {}};
  for (std::size_t i = 0; i < cluster::webhook_collections.size(); ++i) {
    installation.configurations.at(i) =
        session.get(fmt::format("{}/{}", cluster::webhook_collections.at(i), kube::url_encode(name)));
  }
  for (const auto& webhook : installation.webhooks()) {
    if (installation.name_space.empty())
      installation.name_space = webhook["clientConfig"]["service"]["namespace"].string();
  }
  if (installation.name_space.empty()) installation.name_space = "gpugate";
  return installation;
}

/// What the chart gave the replicas, unless the user gives a file.
admission::Settings settings_in_use(Session& session, const Installation& installation, const ConfigFiles& files) {
  json::value config_map;
  if (files.config.empty()) {
    config_map =
        session.get(fmt::format("/api/v1/namespaces/{}/configmaps/{}", kube::url_encode(installation.name_space),
                                kube::url_encode(installation.name)));
  }
  const auto load = [&](const std::string& path, const std::string& key) {
    return path.empty() ? parse_single(Field(config_map)["data"][key].string(), key)
                        : parse_single(read_file(path), path);
  };
  auto settings =
      read_settings(load(files.config, "config.yaml"), load(files.hami_device_config, "device-config.yaml"));
  settings.exempt_namespaces.push_back(installation.name_space);
  return settings;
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

}  // namespace

int doctor(const CommonOptions& common, const std::string& webhook_name, const Terminal& terminal) {
  Session session(find_access(common.access, terminal.environment));
  const auto installation = find_installation(session, webhook_name, common.name_space);
  const auto settings = settings_in_use(session, installation, common.files);
  cluster::View view(settings, {});

  std::vector<Finding> pod_findings;
  Examination pods("pods", pod_findings);
  for (const auto& known : cluster::kinds) {
    const auto examine = [&](const Field& object) {
      if (known.kind == cluster::Kind::pod)
        examine_pod(admission::read_pod(object, settings.catalog), view.world(), pods);
    };
    if (!load_live(session, known.kind, "", view, examine) && !known.optional)
      throw std::runtime_error(lacking(known.kind, ""));
  }
  pods.otherwise("no existing pod would be refused today");

  std::vector<Finding> findings;
  examine_registration(installation, settings.mode, {"registration", findings});
  examine_trust(installation, session, {"trust", findings});
  examine_readiness(installation, session, {"readiness", findings});
  examine_path(view.world(), session, {"path", findings});
  examine_cards(view, {"cards", findings});
  examine_quotas(view.world(), {"quotas", findings});
  examine_usage(view.world(), {"usage", findings});
  findings.insert(findings.end(), pod_findings.begin(), pod_findings.end());
  print_findings(findings, common.output, terminal);
  return std::ranges::count(findings, Finding::Level::problem, &Finding::level) > 0 ? 1 : 0;
}

}  // namespace gpugate::cli
