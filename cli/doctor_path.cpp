#include <fmt/format.h>

#include <boost/json/serialize.hpp>
#include <set>

#include "cli/doctor.hpp"

namespace gpugate::cli {
namespace {

/// It passes the restricted Pod Security level, which is checked between the two webhooks.
kube::Request dry_run(const std::string& name_space, const std::string& resource, const std::string& count) {
  json::object container{{"name", "probe"}, {"image", "probe"}};
  container["resources"].emplace_object()["limits"].emplace_object()[resource] = count;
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

bool says(const kube::Response& response, std::string_view words) {
  const auto has_them = [&](const std::string& text) { return text.find(words) != std::string::npos; };
  return has_them(response.body) || std::ranges::any_of(response.warnings, has_them);
}

}  // namespace

/// A namespace with no quota or budget is best, since nothing else will refuse the probe there.
std::string namespace_to_probe(const cache::ClusterState& state) {
  std::set<std::tuple<bool, bool, std::string>> candidates;
  for (const auto& name_space : state.namespaces.in()) {
    const auto& name = name_space.name;
    if (!state.config->is_exempt(name))
      candidates.emplace(!state.quotas.in(name).empty() || !state.members.budgets_of(name).empty(), name != "default",
                         name);
  }
  return candidates.empty() ? "default" : std::get<std::string>(*candidates.begin());
}

void check_path(const devices::Catalog& catalog, const std::string& name_space, config::Mode mode,
                BlockingClient& client, CheckReport report) {
  const auto& profiles = catalog.enabled();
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
  const auto pod = "a dry-run GPU pod in namespace " + name_space;
  // Only gpugate objects to these counts in these words, whether it refuses or warns. Half a GPU gets no further than
  // the mutators.
  const auto too_many =
      client.send(dry_run(name_space, resource, std::to_string((devices::most_cards * devices::most_replicas) + 1)));
  if (!says(too_many, "but must be at most")) {
    report.problem(fmt::format("{} was not judged by gpugate: {}", pod,
                               too_many.ok() ? "it was admitted unseen" : too_many.error()),
                   "fix the findings above; then check the webhooks' selectors, and that the API server can reach the "
                   "pods' port. A private GKE cluster's firewall passes only 443 and 10250: set server.port to 10250");
  } else if (mode == config::Mode::observe) {
    report.otherwise(pod + " was judged by gpugate, which only observes there");
  } else if (says(client.send(dry_run(name_space, resource, "0.5")), "but must be a whole number")) {
    report.otherwise(pod + " passed through both webhooks");
  } else {
    report.problem(pod + " was judged, but not patched", "check the MutatingWebhookConfiguration's selectors");
  }
}

}  // namespace gpugate::cli
