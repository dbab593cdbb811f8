#include <fmt/chrono.h>

#include <boost/json/serialize.hpp>
#include <set>

#include "base/text.hpp"
#include "certs/renewal.hpp"
#include "cli/doctor.hpp"
#include "webhook/controllers/certificate_controller.hpp"

namespace gpugate::cli {
namespace {

bool takes_new_pods(const Field& webhook) {
  return std::ranges::any_of(webhook["rules"].items(), [](const Field& rule) {
    const auto operations = rule["operations"].strings();
    return includes(rule["resources"].strings(), "pods") &&
           (includes(operations, "CREATE") || includes(operations, "*"));
  });
}

/// It passes the restricted Pod Security level, which is checked between the two webhooks.
kube::Request probe(const std::string& name_space, const std::string& resource, std::int64_t count) {
  json::object container{{"name", "probe"}, {"image", "probe"}};
  container["resources"].emplace_object()["limits"].emplace_object()[resource] = std::to_string(count);
  auto& security = container["securityContext"].emplace_object();
  security = {{"runAsNonRoot", true}, {"allowPrivilegeEscalation", false}};
  security["seccompProfile"].emplace_object()["type"] = "RuntimeDefault";
  security["capabilities"].emplace_object()["drop"].emplace_array().emplace_back("ALL");
  json::object pod{{"apiVersion", "v1"}, {"kind", "Pod"}};
  pod["metadata"].emplace_object()["generateName"] = "gpugate-doctor-";
  pod["spec"].emplace_object()["containers"].emplace_array().push_back(container);
  return {"POST", kube::with_query(kube::path_of(api::pod_kind(), name_space), {{"dryRun", "All"}}),
          json::serialize(pod)};
}

/// A namespace with no quota is best, since nothing else will refuse the probe there.
std::string namespace_to_probe(const cache::ClusterState& state) {
  std::set<std::tuple<bool, bool, std::string>> candidates;
  for (const auto& name_space : state.namespaces.in()) {
    const auto& name = name_space.name;
    if (!state.config->is_exempt(name)) candidates.emplace(!state.quotas.in(name).empty(), name != "default", name);
  }
  return candidates.empty() ? "default" : std::get<std::string>(*candidates.begin());
}

}  // namespace

std::vector<Field> Installation::webhooks() const {
  std::vector<Field> all;
  for (const auto& configuration : configurations)
    std::ranges::copy(Field(configuration)["webhooks"].items(), std::back_inserter(all));
  return all;
}

void check_registration(const Installation& installation, config::Mode mode, CheckReport report) {
  constexpr std::array kinds{"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"};
  for (std::size_t i = 0; i < kinds.size(); ++i) {
    const Field configuration(installation.configurations.at(i));
    const auto what = fmt::format("{} {}", kinds.at(i), installation.name);
    auto webhooks = configuration["webhooks"].items();
    std::erase_if(webhooks, std::not_fn(takes_new_pods));
    const auto fails_closed = [](const Field& webhook) { return webhook["failurePolicy"].text() != "Ignore"; };
    if (!configuration.present()) {
      report.problem(what + " does not exist",
                     "install the chart, or give --webhook-name if the release has another name");
    } else if (webhooks.empty()) {
      report.problem(what + " has no rule for creating pods", "restore it with helm upgrade");
    } else if (mode == config::Mode::enforce && std::ranges::none_of(webhooks, fails_closed)) {
      report.warning(what + " has failurePolicy Ignore, so pods pass unchecked while gpugate is down",
                     "set failurePolicy to Fail");
    }
  }
  report.otherwise(
      fmt::format("both webhooks are registered, in {} mode", config::mode_names.at(static_cast<std::size_t>(mode))));
}

void check_trust(const Installation& installation, BlockingClient& client, CheckReport report) {
  const auto now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
  const auto secret_name = installation.name + "-tls";
  const auto response = client.send({"GET", kube::path_of("v1", "secrets", installation.name_space, secret_name)});
  const auto secret = response.ok() ? parse_response(response) : json::value();
  const auto serving = controllers::decode_keyring(Field(secret)).serving.certificate;
  const std::string fix = "a running replica, or cert-manager's injector, writes it; read their logs";
  std::set<std::string> bundles;
  for (const auto& webhook : installation.webhooks()) {
    bundles.insert(base64_decode(webhook["clientConfig"]["caBundle"].text()).value_or(""));
  }
  for (const auto& bundle : bundles) {
    const auto authorities = certs::Certificate::read_all(bundle);
    if (authorities.empty()) {
      report.problem("a webhook's caBundle holds no certificate", fix);
    } else if (std::ranges::none_of(authorities, [&](const auto& authority) { return authority.not_after() > now; })) {
      report.problem("a webhook's caBundle has expired", fix);
    } else if (!serving.empty() && !certs::is_trusted(serving, bundle)) {
      report.problem("a webhook's caBundle did not sign the certificate in Secret " + secret_name,
                     fix + ". If that Secret is no longer in use, delete it");
    }
  }
  if (const auto chain = certs::Certificate::read_all(serving); !chain.empty()) {
    const auto& leaf = chain.front();
    const auto message = fmt::format("the serving certificate expires at {:%F %T} UTC",
                                     fmt::gmtime(leaf.not_after().time_since_epoch().count()));
    if (leaf.not_after() - now < (leaf.not_after() - leaf.not_before()) / 10)
      report.problem(message, "its renewal is overdue; read the logs");
    report.otherwise("every caBundle trusts the serving certificate; " + message);
  }
  if (!installation.webhooks().empty()) report.otherwise("every caBundle holds a valid authority");
}

void check_readiness(const Installation& installation, BlockingClient& client, CheckReport report) {
  const auto webhooks = installation.webhooks();
  if (webhooks.empty()) return;
  const auto reference = webhooks.front()["clientConfig"]["service"];
  if (!reference.present()) {
    report.otherwise("the webhooks are reached by URL, so only the dry run can show that they are up");
    return;
  }
  const auto name = reference["name"].string();
  const auto name_space = reference["namespace"].string();
  const auto service = client.get(kube::path_of("v1", "services", name_space, name));
  if (service.is_null()) {
    report.problem(fmt::format("Service {} does not exist", name), "restore it with helm upgrade");
    return;
  }
  if (Field(service)["spec"]["type"].text() == "ExternalName") {
    report.otherwise(fmt::format("Service {} is external, so only the dry run can show that it is up", name));
    return;
  }
  std::set<std::string> ready;
  client.list({kube::path_of("discovery.k8s.io/v1", "endpointslices", name_space),
               {{"labelSelector", "kubernetes.io/service-name=" + name}}},
              [&](const Field& slice) {
                for (const auto& endpoint : slice["endpoints"].items()) {
                  const auto pod = endpoint["targetRef"]["name"].string();
                  if (endpoint["conditions"]["ready"].flag(true))
                    ready.insert(pod.empty() ? endpoint["addresses"].strings().at(0) : pod);
                }
              });
  if (ready.empty())
    report.problem("no replica is ready", fmt::format("look at kubectl -n {} get pods, and at their logs", name_space));
  if (ready.size() == 1)
    report.warning("only one replica is ready, so a restart will block GPU pods", "run two or more");
  report.otherwise(fmt::format("{} replicas are ready", ready.size()));
}

void check_path(const cache::ClusterState& state, BlockingClient& client, CheckReport report) {
  const auto& profiles = state.config->catalog.enabled();
  const auto is_plain = [](const devices::Profile* profile) {
    return profile->left_alone && !profile->keys.slice_prefix.empty();
  };
  const auto plain = std::ranges::find_if(profiles, is_plain);
  if (plain == profiles.end()) {
    report.warning("the dry run needs the profile for whole cards, which is disabled",
                   "try a pod with kubectl apply --dry-run=server");
    return;
  }
  const auto& resource = (*plain)->resource(devices::Value::count);
  const auto name_space = namespace_to_probe(state);
  // Only gpugate objects to this count in these words, whether it refuses or warns.
  const auto impossible = client.send(probe(name_space, resource, (devices::most_cards * devices::most_replicas) + 1));
  const auto objects = [](const std::string& text) { return text.find("but must be at most") != std::string::npos; };
  if (!objects(impossible.body) && std::ranges::none_of(impossible.warnings, objects)) {
    report.problem(
        fmt::format("a dry-run GPU pod in namespace {} was not judged by gpugate: {}", name_space,
                    impossible.ok() ? "it was admitted unseen" : impossible.error()),
        "fix the findings above; then check the webhooks' selectors, and that the API server can reach the Service");
    return;
  }
  if (state.mode(name_space) == config::Mode::observe) {
    report.otherwise(
        fmt::format("a dry-run GPU pod in namespace {} was judged by gpugate, which only observes there", name_space));
    return;
  }
  const auto possible = client.send(probe(name_space, resource, 1));
  if (possible.ok() && possible.body.find("gpugate.io/charge") == std::string::npos) {
    report.problem(fmt::format("a dry-run GPU pod in namespace {} was judged, but not patched", name_space),
                   "check the MutatingWebhookConfiguration's selectors");
  }
  report.otherwise(fmt::format("a dry-run GPU pod in namespace {} was {}judged by gpugate", name_space,
                               possible.ok() ? "patched and " : ""));
}

}  // namespace gpugate::cli
