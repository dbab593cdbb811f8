#include <fmt/format.h>

#include <set>

#include "cli/blocking_client.hpp"
#include "cli/check_report.hpp"
#include "cli/commands.hpp"
#include "cli/sources.hpp"
#include "kube/manifest.hpp"
#include "webhook/admission/patch.hpp"
#include "webhook/admission/pipeline.hpp"

namespace gpugate::cli {
namespace {

/// The API server does this before it calls any webhook.
void copy_limits_to_requests(json::value& pod) {
  for (const auto* list : {"/spec/initContainers", "/spec/containers"}) {
    boost::system::error_code absent;
    auto* containers = pod.find_pointer(list, absent);
    if (containers == nullptr || !containers->is_array()) continue;
    for (auto& container : containers->get_array()) {
      const auto* found = container.find_pointer("/resources/limits", absent);
      if (found == nullptr || !found->is_object() || found->get_object().empty()) continue;
      const auto limits = found->get_object();
      auto& requests = container.at("resources").get_object()["requests"];
      if (requests.is_null()) requests.emplace_object();
      if (requests.is_object()) requests.get_object().insert(limits.begin(), limits.end());
    }
  }
}

/// Both phases of admission. `object` is the request's own, and is patched in between.
admission::Decision admit(const admission::Request& request, json::value& object, const cache::ClusterState& state) {
  auto mutation = mutate(request, state);
  admission::apply_patch(object, mutation.patch);
  auto decision = validate(request, state);
  if (decision.reservation) {
    const auto name_space = state.in_namespace(request.name_space);
    settle(decision, weigh(*decision.reservation, name_space.quotas, name_space.pods));
  }
  mutation.warn(decision.warnings);
  decision.warnings = std::move(mutation.warnings);
  decision.patch = std::move(mutation.patch);
  return decision;
}

/// Plays the API server: mutate, validate, and let what is admitted take its room.
class Checker {
 public:
  Checker(cache::Cache& cache, std::string default_namespace)
      : cache_(&cache), default_namespace_(std::move(default_namespace)) {}

  void take(const Field& source) {
    auto object = as_stored(source, default_namespace_, *cache_);
    const auto* kind = cache_->kind_of(Field(object));
    const std::string group(api::group_of(Field(object)["apiVersion"].text()));
    if (admission::is_judged(group, Field(object)["kind"].text())) {
      judge(std::move(object), group);
    } else if (kind != nullptr) {
      cache_->put(*kind, Field(object));
      cache_->catch_up();
    }
  }

  [[nodiscard]] const std::vector<CheckResult>& results() const { return results_; }

 private:
  void judge(json::value object, const std::string& group) {
    const auto kind = Field(object)["kind"].string();
    const bool is_pod = api::pod_kind().is(group, kind);
    const bool is_quota = api::resource_quota_kind().is(group, kind);
    if (is_pod) {
      copy_limits_to_requests(object);
      // Only the cluster sets these, whatever a saved pod says.
      object.as_object().erase("status");
      for (const auto* key : {"uid", "deletionTimestamp"}) object.at("metadata").as_object().erase(key);
    }
    const Field root(object);
    const admission::Request request{.uid = fmt::format("new-{}", ++created_),
                                     .group = group,
                                     .kind = kind,
                                     .name_space = root["metadata"]["namespace"].scalar(),
                                     .wants_forecast = true,
                                     .object = root,
                                     .old_object = {}};
    auto decision = cache_->read([&](const cache::ClusterState& state) { return admit(request, object, state); });

    if (decision.allowed() && is_pod) cache_->put_pod(created_pod(request), decision.allocation);
    if (decision.allowed() && is_quota) cache_->put(api::resource_quota_kind(), root);
    if (is_quota && !decision.refusal && decision.warnings.empty()) return;
    auto name = root["metadata"][root["metadata"]["name"].present() ? "name" : "generateName"].scalar();
    results_.push_back({request.kind, request.name_space, std::move(name), std::move(decision), std::move(object)});
  }

  [[nodiscard]] api::Pod created_pod(const admission::Request& request) const {
    auto pod = api::read_pod(request.object, cache_->config().catalog.env_names());
    pod.uid = request.uid;
    if (pod.name.empty()) pod.name = pod.uid;
    return pod;
  }

  cache::Cache* cache_;
  std::string default_namespace_;
  std::size_t created_ = 0;
  std::vector<CheckResult> results_;
};

std::set<std::string> namespaces_in(const std::vector<Document>& documents, const std::string& default_namespace) {
  std::set<std::string> namespaces;
  for (const auto& document : documents) {
    for (const auto& object : kube::objects_in(document)) {
      document.located([&] {
        const auto written = object["metadata"]["namespace"].scalar();
        namespaces.insert(written.empty() ? default_namespace : written);
      });
    }
  }
  return namespaces;
}

/// Goes on with what it may read, as long as that includes the quotas and pods that the verdicts rest on.
void load_for_check(BlockingClient& client, const std::set<std::string>& namespaces, cache::Cache& cache,
                    const Terminal& terminal) {
  for (const auto* kind : cache.kinds()) {
    if (load_live(client, *kind, "", cache)) continue;
    if (*kind != api::resource_quota_kind()) terminal.note(lacking(*kind, "") + ", so the result leaves them out");
    if (!kind->namespaced) continue;
    for (const auto& name_space : namespaces) {
      if (!load_live(client, *kind, name_space, cache)) throw std::runtime_error(lacking(*kind, name_space));
    }
  }
}

}  // namespace

int check(const CommonOptions& common, const CheckOptions& options, const Terminal& terminal) {
  const auto config = config::load_config(common.files);
  std::vector<Document> documents;
  kube::for_each_document(options.paths, *terminal.in,
                          [&](Document document) { documents.push_back(std::move(document)); });

  std::optional<kube::Access> access;
  if (options.live) access = find_access(common.access, terminal.environment);
  auto name_space = common.name_space.empty() && access ? access->name_space : common.name_space;
  if (name_space.empty()) name_space = "default";
  cache::Cache cache(config, {});
  if (access) {
    BlockingClient client(*access);
    load_for_check(client, namespaces_in(documents, name_space), cache, terminal);
  } else {
    load_files(common.cluster, name_space, *terminal.in, cache);
  }

  Checker checker(cache, name_space);
  for (const auto& document : documents) {
    for (const auto& object : kube::objects_in(document)) document.located([&] { checker.take(object); }, object);
  }
  note_skipped_nodes(cache, terminal);
  report(checker.results(), common.output, terminal);
  return std::ranges::all_of(checker.results(), [](const CheckResult& result) { return result.decision.allowed(); })
             ? 0
             : 1;
}

}  // namespace gpugate::cli
