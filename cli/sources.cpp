#include "cli/sources.hpp"

#include <fmt/format.h>

#include "cli/blocking_client.hpp"
#include "kube/manifest.hpp"
#include "webhook/admission/filters.hpp"
#include "webhook/admission/objects.hpp"

namespace gpugate::cli {
namespace {

using cluster::Kind;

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

json::value as_stored(const Field& object, const std::string& default_namespace) {
  auto stored = object.json();
  write_as_text(stored);
  const auto kind = cluster::kind_of(Field(stored));
  if ((!kind || info(*kind).namespaced) && Field(stored)["metadata"]["namespace"].scalar().empty()) {
    auto& metadata = stored.as_object()["metadata"];
    (metadata.is_object() ? metadata.get_object() : metadata.emplace_object())["namespace"] = default_namespace;
  }
  return stored;
}

void load_files(const std::vector<std::string>& paths, const std::string& default_namespace, std::istream& input,
                cluster::Cache& cache) {
  std::vector<devices::Pod> pods;
  const auto take = [&](const json::value& stored) {
    const Field object(stored);
    const auto kind = cluster::kind_of(object);
    if (!kind) return;
    static_cast<void>(object["metadata"].present() ? object["metadata"].required("name") : object.required("metadata"));
    if (kind != Kind::pod) {
      cache.put(*kind, object);
      return;
    }
    auto& pod = pods.emplace_back(admission::read_pod(object, cache.state().config->catalog));
    if (pod.uid.empty()) pod.uid = pod.name_space + "/" + pod.name;
  };
  kube::for_each_document(paths, input, [&](const Document& document) {
    for (const auto& object : kube::objects_in(document))
      document.located([&] { take(as_stored(object, default_namespace)); }, object);
  });
  for (const auto& pod : pods) cache.put_pod(pod);
  cache.catch_up();
}

bool load_live(BlockingClient& client, Kind kind, const std::string& name_space, cluster::Cache& cache,
               const std::function<void(const Field&)>& also) {
  try {
    client.list({info(kind).path(name_space), "", admission::object_filter()}, [&](const Field& object) {
      cache.put_or_skip(kind, object);
      if (also) also(object);
    });
  } catch (const kube::ApiError& error) {
    if (error.status() == 403) return false;
    if (error.status() == 404 && info(kind).optional) return true;
    throw std::runtime_error(fmt::format("cannot list {}: {}", info(kind).label, error.what()));
  }
  return true;
}

void note_skipped_nodes(const cluster::Cache& cache, const Terminal& terminal) {
  for (const auto& [node, why] : cache.unreadable_nodes())
    terminal.note(fmt::format("node {} was skipped: {}", node, why));
}

std::string lacking(Kind kind, const std::string& name_space) {
  std::string where;
  if (info(kind).namespaced) where = name_space.empty() ? " in all namespaces" : " in namespace " + name_space;
  return fmt::format("you may not list {}{}", info(kind).label, where);
}

}  // namespace gpugate::cli
