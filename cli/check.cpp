#include <fmt/format.h>

#include <set>

#include "cli/blocking_client.hpp"
#include "cli/check_report.hpp"
#include "cli/commands.hpp"
#include "cli/sources.hpp"
#include "kube/manifest.hpp"
#include "webhook/admission/messages.hpp"
#include "webhook/admission/patch.hpp"
#include "webhook/admission/pipeline.hpp"

namespace gpugate::cli {
namespace {

/// The API server does this before it calls any webhook: requests follow limits, and then LimitRanges fill in.
void give_defaults(json::value& object, api::Pod pod, std::span<const api::LimitRange> ranges) {
  apply_defaults(ranges, pod);
  const auto member = [](json::value& parent, std::string_view key) -> json::value& {
    auto& found = parent.as_object()[key];
    if (found.is_null()) found.emplace_object();
    return found;
  };
  for (const auto& container : pod.containers) {
    auto& written =
        object.at("spec").at(container.role == api::Role::app ? "containers" : "initContainers").at(container.index);
    const auto fill_in = [&](std::string_view block, const StringMap& amounts) {
      for (const auto& [resource, amount] : amounts)
        member(member(written, "resources"), block).as_object().emplace(resource, amount);
    };
    fill_in("limits", container.limits);
    fill_in("requests", container.requests);
    fill_in("requests", container.limits);
  }
}

/// Both phases of admission. `object` is the request's own, and is patched in between.
admission::Decision admit(const admission::Request& request, json::value& object, const cache::ClusterState& state) {
  auto mutation = mutate(request, state);
  if (mutation.reservation) steer(mutation, {}, state);
  admission::apply_patch(object, mutation.patch);
  auto decision = validate(request, state);
  settle_from_memory(decision, request.name_space, state);
  if (decision.refusal) std::erase(mutation.warnings, decision.refusal->message);
  mutation.warn(decision.warnings);
  decision.warnings = std::move(mutation.warnings);
  decision.patch = std::move(mutation.patch);
  return decision;
}

/// Plays the API server: mutate, validate, and let what is admitted take its room.
class Checker {
 public:
  Checker(cache::Cache& cache, quota::NativeUsage native, std::string default_namespace)
      : cache_(&cache), native_(std::move(native)), default_namespace_(std::move(default_namespace)) {}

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
    const auto* limiting_kind = is_pod ? nullptr : cache_->kind_of(Field(object));
    const auto name_space = api::budget_kind().is(group, kind) ? "" : Field(object)["metadata"]["namespace"].scalar();
    if (!name_space.empty()) cache_->assume_namespace(name_space);
    if (is_pod) {
      // Only the cluster sets these, whatever a saved pod says.
      object.as_object().erase("status");
      for (const auto* key : {"uid", "deletionTimestamp"}) object.at("metadata").as_object().erase(key);
      cache_->read([&](const cache::ClusterState& state) {
        auto pod = api::read_pod(Field(object), {});
        const auto ranges = state.limit_ranges.in(pod.name_space);
        give_defaults(object, std::move(pod), ranges);
      });
    }
    const Field root(object);
    const admission::Request request{.uid = fmt::format("new-{}", ++created_),
                                     .group = group,
                                     .kind = kind,
                                     .name_space = name_space,
                                     .wants_forecast = true,
                                     .object = root,
                                     .old_object = {}};
    auto decision = cache_->read([&](const cache::ClusterState& state) { return admit(request, object, state); });

    if (decision.allowed() && is_pod) create(created_pod(request), decision);
    if (decision.allowed() && limiting_kind != nullptr) cache_->put(*limiting_kind, root);
    if (limiting_kind != nullptr && !decision.refusal && decision.warnings.empty()) return;
    auto name = root["metadata"][root["metadata"]["name"].present() ? "name" : "generateName"].scalar();
    results_.push_back({request.kind, request.name_space, std::move(name), std::move(decision), std::move(object)});
  }

  /// Kubernetes' own quota has the last word, whatever gpugate's mode.
  void create(const api::Pod& pod, admission::Decision& decision) {
    const auto excess = cache_->read(
        [&](const cache::ClusterState& state) { return native_.excess(pod, state.quotas.in(pod.name_space)); });
    if (excess) {
      decision.mode = config::Mode::enforce;
      decision.refusal = {admission::Reason::quota_exceeded, admission::native_quota_message(*excess)};
      return;
    }
    native_.add_admitted(pod);
    cache_->put_pod(pod, decision.allocation);
  }

  [[nodiscard]] api::Pod created_pod(const admission::Request& request) const {
    auto pod = api::read_pod(request.object, cache_->config().catalog.env_names());
    pod.uid = request.uid;
    if (pod.name.empty()) pod.name = pod.uid;
    return pod;
  }

  cache::Cache* cache_;
  quota::NativeUsage native_;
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

/// From each of the namespaces, if not from all at once. Returns whether that left nothing out.
bool load_each(BlockingClient& client, const api::Kind& kind, const std::set<std::string>& namespaces,
               cache::Cache& cache, const PodVisitor& each_pod) {
  if (!kind.namespaced || !kind.only_name.empty()) return false;
  bool is_whole = kind != api::pod_kind();
  for (const auto& name_space : namespaces) {
    if (load_live(client, kind, name_space, cache, each_pod)) continue;
    if (!kind.optional) throw std::runtime_error(lacking(kind, name_space));
    is_whole = false;
  }
  return is_whole;
}

/// Goes on with what it may read, as long as that includes the quotas and pods that the verdicts rest on.
void load_for_check(BlockingClient& client, const std::set<std::string>& namespaces, cache::Cache& cache,
                    const PodVisitor& each_pod, const Terminal& terminal) {
  const auto load = [&](const api::Kind& kind) {
    if (load_live(client, kind, "", cache, each_pod)) return true;
    if (!load_each(client, kind, namespaces, cache, each_pod))
      terminal.note(lacking(kind, "") + ", so the result leaves them out");
    return false;
  };
  bool can_sum_budgets = true;
  for (const auto* kind : cache.kinds()) {
    if (*kind == api::budget_kind() || *kind == api::applied_budget_kind()) continue;
    if (!load(*kind) && (*kind == api::namespace_kind() || *kind == api::pod_kind())) can_sum_budgets = false;
  }
  if (!can_sum_budgets || !load_live(client, api::budget_kind(), "", cache)) load(api::applied_budget_kind());
}

}  // namespace

int check(const CommonOptions& common, const CheckOptions& options, const Terminal& terminal) {
  const auto config = config::load_config(common.files);
  std::vector<Document> documents;
  kube::for_each_document(options.paths, *terminal.in,
                          [&](Document document) { documents.push_back(std::move(document)); });

  std::optional<BlockingClient> client;
  if (options.live) client.emplace(common, terminal);
  auto name_space = common.name_space.empty() && client ? client->name_space() : common.name_space;
  if (name_space.empty()) name_space = "default";
  cache::Cache cache(config, {.trusts_applied_budgets = true});
  quota::NativeUsage native(config.catalog);
  const auto count_natively = [&](const api::Pod& pod) { native.add_existing(pod); };
  if (client) {
    load_for_check(*client, namespaces_in(documents, name_space), cache, count_natively, terminal);
  } else {
    load_files(common.cluster, name_space, *terminal.in, cache, count_natively);
  }

  Checker checker(cache, std::move(native), name_space);
  for (const auto& document : documents) {
    for (const auto& object : kube::objects_in(document)) document.located([&] { checker.take(object); }, object);
  }
  note_skipped_nodes(cache, terminal);
  note_assumed_namespaces(cache, terminal);
  report(checker.results(), common.output, terminal);
  return std::ranges::all_of(checker.results(), [](const CheckResult& result) { return result.decision.allowed(); })
             ? 0
             : 1;
}

}  // namespace gpugate::cli
