#include <fmt/chrono.h>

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

}  // namespace gpugate::cli
