#include "webhook/admission/patch.hpp"

#include <fmt/format.h>

#include <boost/json/monotonic_resource.hpp>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <set>

namespace gpugate::admission {
namespace {

using devices::Edit;

std::string escaped(std::string_view key) {
  std::string token;
  for (const char c : key) {
    if (c == '~' || c == '/') {
      token += c == '~' ? "~0" : "~1";
    } else {
      token += c;
    }
  }
  return token;
}

class PatchWriter {
 public:
  explicit PatchWriter(const devices::Pod& pod) : pod_(&pod) {}

  void write(const Edit& edit) {
    const auto& container = pod_->containers[edit.container];
    switch (edit.target) {
      case Edit::Target::resource:
        set_member(path_of(container) + "/resources/limits", container.limits, edit);
        set_member(path_of(container) + "/resources/requests", container.requests, edit);
        break;
      case Edit::Target::annotation:
        if (!pod_->has_metadata && is_new("/metadata")) operation("add", "/metadata")["value"].emplace_object();
        set_member("/metadata/annotations", pod_->annotations, edit);
        break;
      case Edit::Target::env:
        append_variable(path_of(container) + "/env", container.has_env, edit);
        break;
      case Edit::Target::spec:
        operation("add", "/spec/" + edit.key)["value"] = edit.value.value_or("");
        break;
    }
  }

  [[nodiscard]] std::string text() const { return operations_.empty() ? "" : json::serialize(operations_); }

 private:
  static std::string path_of(const devices::Container& container) {
    return fmt::format("/spec/{}/{}", container.role == devices::Role::app ? "containers" : "initContainers",
                       container.index);
  }

  bool is_new(const std::string& path) { return created_.insert(path).second; }

  json::object& operation(std::string_view op, std::string_view path) {
    auto& added = operations_.emplace_back(nullptr).emplace_object();
    added.reserve(3);
    added["op"] = op;
    added["path"] = path;
    return added;
  }

  /// "add" also replaces, but it cannot reach into a mapping that is not there.
  void set_member(const std::string& path, const StringMap& before, const Edit& edit) {
    if (!edit.value) {
      if (before.contains(edit.key)) operation("remove", path + "/" + escaped(edit.key));
    } else if (before.empty() && is_new(path)) {
      operation("add", path)["value"].emplace_object()[edit.key] = *edit.value;
    } else {
      operation("add", path + "/" + escaped(edit.key))["value"] = *edit.value;
    }
  }

  void append_variable(const std::string& path, bool list_exists, const Edit& edit) {
    const bool first = !list_exists && is_new(path);
    auto& value = operation("add", first ? path : path + "/-")["value"];
    auto& variable = (first ? value.emplace_array().emplace_back(nullptr) : value).emplace_object();
    variable["name"] = edit.key;
    variable["value"] = edit.value.value_or("");
  }

  const devices::Pod* pod_;
  json::monotonic_resource arena_;
  json::array operations_ = json::array(json::storage_ptr(&arena_));
  std::set<std::string> created_;
};

}  // namespace

std::string unescaped(std::string_view token) {
  std::string key;
  for (std::size_t i = 0; i < token.size(); ++i) {
    if (token[i] == '~') {
      key += token.at(++i) == '0' ? '~' : '/';
    } else {
      key += token[i];
    }
  }
  return key;
}

std::string render_patch(const devices::Pod& pod, const devices::Edits& edits) {
  PatchWriter writer(pod);
  for (const auto& edit : edits.list()) writer.write(edit);
  return writer.text();
}

void apply_patch(json::value& object, std::string_view patch) {
  if (patch.empty()) return;
  const auto operations = json::parse(patch);
  for (const auto& operation : Field(operations).items()) {
    const auto path = operation["path"].text();
    const auto last = path.rfind('/');
    auto& parent = object.at_pointer(path.substr(0, last));
    const auto key = unescaped(path.substr(last + 1));
    if (operation["op"].text() == "remove") {
      parent.as_object().erase(key);
    } else if (auto* list = parent.if_array()) {
      list->push_back(operation["value"].json());
    } else {
      parent.as_object()[key] = operation["value"].json();
    }
  }
}

}  // namespace gpugate::admission
