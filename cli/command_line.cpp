#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "base/text.hpp"
#include "cli/commands.hpp"

namespace gpugate::cli {
namespace {

using std::chrono::milliseconds;

constexpr int could_not_evaluate = 2;

/// The words stand for the enumerators, in order.
template <class Enum>
void add_choice(CLI::App& command, const std::string& flag, Enum& target, const std::vector<std::string>& words,
                const std::string& help) {
  const auto set = [&target, words](const std::string& word) {
    target = static_cast<Enum>(std::ranges::find(words, word) - words.begin());
  };
  command.add_option_function<std::string>(flag, set, help)->check(CLI::IsMember(words));
}

CLI::Option* add_duration(CLI::App& command, const std::string& flag, milliseconds& target, milliseconds least,
                          const std::string& help) {
  using Unit = CLI::AsNumberWithUnit;
  const std::map<std::string, double> units{{"ms", 1}, {"s", 1e3}, {"m", 60e3}, {"h", 3600e3}, {"d", 86400e3}};
  const auto set = [&target, flag, least](double value) {
    constexpr double a_century = 36500 * 86400e3;
    if (std::isnan(value) || value < static_cast<double>(least.count()) || value > a_century) {
      throw CLI::ValidationError(
          flag, fmt::format("expected a time such as 30s, 5m, 12h or 90d, of at least {}ms", least.count()));
    }
    target = milliseconds(static_cast<std::int64_t>(value));
  };
  // As in Go, only 0 needs no unit. The transform that is added last runs first.
  return command.add_option_function<double>(flag, set, help)
      ->transform(Unit(units, Unit::UNIT_REQUIRED).description(""))
      ->transform([](const std::string& text) { return text == "0" ? "0s" : text; })
      ->type_name("TIME");
}

void add_config(CLI::App& command, CommonOptions& common) {
  command.add_option("--config", common.files.config, "Configuration file")->type_name("FILE");
  command.add_option("--hami-device-config", common.files.hami_device_config, "HAMi's device-config.yaml")
      ->type_name("FILE");
}

void add_access(CLI::App& command, CommonOptions& common) {
  command.add_option("--kubeconfig", common.access.kubeconfig, "Default: KUBECONFIG, ~/.kube/config, then in-cluster")
      ->type_name("FILE");
  command.add_option("--context", common.access.context, "Context of the kubeconfig");
}

/// kubectl's flags of the same names, for the commands that are not `serve`.
std::vector<CLI::Option*> add_client(CLI::App& command, CommonOptions& common) {
  auto& access = common.access;
  const auto seconds_by_default = [](const std::string& text) { return parse_digits(text) ? text + "s" : text; };
  return {command.add_option("--as", access.as.user, "User to impersonate"),
          command.add_option("--as-group", access.as.groups, "Group to impersonate; may be repeated")
              ->allow_extra_args(false),
          command.add_option("--as-uid", access.as.uid, "UID to impersonate"),
          command.add_flag("--insecure-skip-tls-verify", access.insecure, "Do not verify the server's certificate"),
          add_duration(command, "--request-timeout", common.request_timeout, {},
                       "Longest wait for the server; 0 for none [30s]")
              ->transform(seconds_by_default)};
}

CLI::Option* add_cluster(CLI::App& command, CommonOptions& common) {
  add_config(command, common);
  add_access(command, common);
  return command.add_option("--cluster", common.cluster, "Files or folders to use in place of a live cluster")
      ->type_name("PATH")
      ->excludes("--kubeconfig")
      ->excludes("--context");
}

void add_output(CLI::App& command, CommonOptions& common, Terminal& terminal) {
  add_choice(command, "-o,--output", common.output, {"text", "json", "yaml"}, "Output format");
  const auto set = [&terminal](const std::string& when) {
    if (when != "auto") terminal.coloured = when == "always";
  };
  command.add_option_function<std::string>("--color", set, "When to colour text")
      ->check(CLI::IsMember(std::vector<std::string>{"auto", "always", "never"}));
}

void add_serve_options(CLI::App& command, ServeOptions& options) {
  command.add_option("--listen", options.listen, "HOST:PORT for /mutate and /validate")->capture_default_str();
  command.add_option("--health-listen", options.health_listen, "HOST:PORT for /healthz, /readyz and /metrics")
      ->capture_default_str();
  auto* cert =
      command.add_option("--tls-cert-file", options.cert_file, "Without it, gpugate manages its own certificates");
  auto* key = command.add_option("--tls-private-key-file", options.key_file, "The certificate's key")->needs(cert);
  cert->needs(key);
  auto* clients =
      command.add_option("--client-ca-file", options.client_ca_file, "Require client certificates from these CAs");
  command.add_option("--client-name", options.client_names, "Common names that a client may have")->needs(clients);
  command.add_option("--service-name", options.service_name, "Service that the certificate names")
      ->capture_default_str();
  command.add_option("--cert-secret", options.cert_secret, "Secret that holds the certificates")->capture_default_str();
  command.add_option("--webhook-name", options.webhook_name, "Name of both webhook configurations")
      ->capture_default_str();
  constexpr std::chrono::seconds shortest_life(6);
  add_duration(command, "--ca-lifetime", options.ca_lifetime, shortest_life, "Life of a self-managed CA [3650d]");
  add_duration(command, "--cert-lifetime", options.cert_lifetime, shortest_life, "Life of its certificates [90d]");
  add_duration(command, "--shutdown-delay", options.shutdown_delay, {}, "Time to keep serving after SIGTERM [5s]");
  add_duration(command, "--request-timeout", options.request_timeout, milliseconds(1),
               "Time for a request to arrive [10s]");
  command.add_option("--threads", options.threads, "Default: one for each available core")->check(CLI::Range(1, 256));
  command.add_option("--max-connections", options.max_connections, "Further connections are closed")
      ->check(CLI::Range(1, 1'000'000))
      ->capture_default_str();
  command.add_option("--max-buffered-mib", options.max_buffered_mib, "Memory for all large bodies together")
      ->check(CLI::Range(1, 1'000'000))
      ->capture_default_str();
  add_choice(command, "--log-level", options.log_level, {"debug", "info", "warn", "error"},
             "Least level to log [info]");
}

int dispatch(const std::vector<std::string>& arguments, const Serve& serve, Terminal& terminal) {
  const bool as_plugin = !arguments.empty() && arguments.front().ends_with("kubectl-gpugate");
  CLI::App app("Admission webhook for shared GPUs: prices pods, and holds them against quota.",
               as_plugin ? "kubectl gpugate" : "gpugate");
  app.require_subcommand(1);
  app.set_version_flag("--version", "gpugate " GPUGATE_VERSION);
  CommonOptions common;

  ServeOptions serve_options;
  auto& serve_command = *app.add_subcommand("serve", "Run the webhook");
  add_cluster(serve_command, common);
  serve_command.add_option("--namespace", common.name_space,
                           "gpugate's own namespace. Default: the pod's, else gpugate");
  add_serve_options(serve_command, serve_options);

  CheckOptions check_options;
  auto& check_command = *app.add_subcommand("check", "Judge manifests as the webhook would, changing nothing");
  check_command.add_option("-f,--filename", check_options.paths, "Files, folders, or - for standard input")
      ->required()
      ->type_name("PATH");
  auto* files = add_cluster(check_command, common);
  auto* live = check_command.add_flag("--live", check_options.live, "Read the live cluster")->excludes(files);
  for (const auto* flag : {"--kubeconfig", "--context"}) check_command.get_option(flag)->needs(live);
  for (auto* option : add_client(check_command, common)) option->needs(live);
  check_command.add_option("-n,--namespace", common.name_space, "Namespace of objects that name none");
  add_output(check_command, common, terminal);

  UsageOptions usage_options;
  auto& usage_command = *app.add_subcommand("usage", "Show what is used of each quota and card");
  auto* usage_files = add_cluster(usage_command, common);
  for (auto* option : add_client(usage_command, common)) option->excludes(usage_files);
  auto* one = usage_command.add_option("-n,--namespace", common.name_space, "Default: the context's; for files, all");
  usage_command.add_flag("-A,--all-namespaces", usage_options.all_namespaces, "Every namespace")->excludes(one);
  usage_command.add_flag("--nodes", usage_options.nodes, "Show each card too");
  add_output(usage_command, common, terminal);

  DoctorOptions doctor_options;
  auto& doctor_command = *app.add_subcommand("doctor", "Check an installation, and say how to fix it");
  add_config(doctor_command, common);
  add_access(doctor_command, common);
  add_client(doctor_command, common);
  doctor_command.add_option("-n,--namespace", common.name_space, "gpugate's own namespace. Default: its Service's");
  doctor_command.add_option("--webhook-name", doctor_options.webhook_name, "Name of both webhook configurations")
      ->capture_default_str();
  doctor_command.add_option("--probe", doctor_options.probe, "Only send dry-run pods to this namespace")
      ->type_name("NAMESPACE");
  add_output(doctor_command, common, terminal);

  auto& profiles_command =
      *app.add_subcommand("profiles", "List the dialects and accelerators, with their resource names");
  add_config(profiles_command, common);
  add_output(profiles_command, common, terminal);

  app.add_subcommand("version", "Print the version");

  try {
    app.parse(std::vector<std::string>(arguments.rbegin(), std::prev(arguments.rend())));
  } catch (const CLI::Success& request) {
    return app.exit(request, *terminal.out, *terminal.err);
  } catch (const CLI::ParseError& error) {
    const bool unknown_command = app.get_subcommands().empty() && arguments.size() > 1;
    terminal.note(fmt::format("{}; see --help", unknown_command ? "unknown command " + arguments[1] : error.what()));
    return could_not_evaluate;
  }
  if (serve_command.parsed()) return serve(common, serve_options, terminal);
  common.access.has_terminal = terminal.is_interactive && !includes(check_options.paths, "-");
  if (check_command.parsed()) return check(common, check_options, terminal);
  if (usage_command.parsed()) return usage(common, usage_options, terminal);
  if (doctor_command.parsed()) return doctor(common, doctor_options, terminal);
  if (profiles_command.parsed()) return profiles(common, terminal);
  *terminal.out << "gpugate " GPUGATE_VERSION "\n";
  return 0;
}

}  // namespace

int run(int argc, char** argv, const Serve& serve) {
  auto terminal = Terminal::of_process();
  try {
    const std::span arguments(argv, static_cast<std::size_t>(argc));
    const int code = dispatch({arguments.begin(), arguments.end()}, serve, terminal);
    if (terminal.out->flush()) return code;
    terminal.note("cannot write the output");
  } catch (const std::exception& error) {
    terminal.note(error.what());
  }
  return could_not_evaluate;
}

}  // namespace gpugate::cli
