#include "cli/sources.hpp"

#include <fmt/format.h>

#include "cli/blocking_client.hpp"
#include "kube/manifest.hpp"

namespace gpugate::cli {
namespace {

/// Wherever they are in the object, these mappings hold text.
void write_as_text(json::value& value) {
  constexpr std::array text_maps{"limits", "requests", "annotations", "labels", "matchLabels", "nodeSelector", "hard"};
  if (auto* list = value.if_array()) std::ranges::for_each(*list, write_as_text);
  if (!value.is_object()) return;
  for (auto& member : value.get_object()) {
    if (!includes(text_maps, std::string_view(member.key())) || !member.value().is_object()) {
      write_as_text(member.value());
      continue;
    }
    for (auto& entry : member.value().get_object()) {
      if (entry.value().is_primitive()) entry.value() = Field(entry.value()).scalar();
    }
  }
}

}  // namespace

json::value as_stored(const Field& object, const std::string& default_namespace, const cache::Cache& cache) {
  auto stored = object.json();
  write_as_text(stored);
  const auto* kind = cache.kind_of(Field(stored));
  if ((kind == nullptr || kind->namespaced) && Field(stored)["metadata"]["namespace"].scalar().empty()) {
    auto& metadata = stored.as_object()["metadata"];
    (metadata.is_object() ? metadata.get_object() : metadata.emplace_object())["namespace"] = default_namespace;
  }
  return stored;
}

void load_files(const std::vector<std::string>& paths, const std::string& default_namespace, std::istream& input,
                cache::Cache& cache, const PodVisitor& each_pod) {
  std::vector<api::Pod> pods;
  const auto take = [&](const json::value& stored) {
    const Field object(stored);
    const auto* kind = cache.kind_of(object);
    if (kind == nullptr) return;
    static_cast<void>(object["metadata"].present() ? object["metadata"].required("name") : object.required("metadata"));
    if (*kind != api::pod_kind()) {
      cache.put(*kind, object);
      return;
    }
    auto& pod = pods.emplace_back(api::read_pod(object, cache.config().catalog.env_names()));
    if (pod.uid.empty()) pod.uid = pod.name_space + "/" + pod.name;
  };
  kube::for_each_document(paths, input, [&](const Document& document) {
    for (const auto& object : kube::objects_in(document))
      document.located([&] { take(as_stored(object, default_namespace, cache)); }, object);
  });
  for (const auto& pod : pods) {
    cache.assume_namespace(pod.name_space);
    cache.put_pod(pod);
    if (each_pod) each_pod(pod);
  }
  cache.catch_up();
}

bool load_live(BlockingClient& client, const api::Kind& kind, const std::string& name_space, cache::Cache& cache,
               const PodVisitor& each_pod) {
  try {
    client.list(kube::collection_of(kind, name_space), [&](const Field& object) {
      cache.put_or_skip(kind, object);
      if (each_pod && kind == api::pod_kind()) each_pod(api::read_pod(object, cache.config().catalog.env_names()));
    });
  } catch (const kube::ApiError& error) {
    if (error.status() == 403) return false;
    if (error.status() == 404 && kind.optional) return true;
    throw std::runtime_error(fmt::format("cannot list {}: {}", kind.resource(), error.what()));
  }
  return true;
}

void note_skipped_nodes(const cache::Cache& cache, const Terminal& terminal) {
  const auto unreadable = cache.read([](const cache::ClusterState& state) { return state.nodes.unreadable(); });
  for (const auto& [node, why] : unreadable) terminal.note(fmt::format("node {} was skipped: {}", node, why));
}

void note_assumed_namespaces(const cache::Cache& cache, const Terminal& terminal) {
  cache.read([&](const cache::ClusterState& state) {
    if (state.budgets.in().empty()) return;
    for (const auto& each : state.namespaces.in()) {
      if (!each.is_assumed || state.config->is_exempt(each.name)) continue;
      terminal.note(
          fmt::format("no Namespace object describes {}, so budgets see it with no labels but its name", each.name));
    }
  });
}

std::string lacking(const api::Kind& kind, const std::string& name_space) {
  std::string where;
  if (kind.namespaced && kind.only_name.empty())
    where = name_space.empty() ? " in all namespaces" : " in namespace " + name_space;
  return fmt::format("you may not list {}{}", kind.resource(), where);
}

}  // namespace gpugate::cli
