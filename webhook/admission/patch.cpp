#include "webhook/admission/patch.hpp"

#include <fmt/format.h>

#include <boost/json/parse.hpp>
#include <set>

#include "base/text.hpp"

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
  explicit PatchWriter(const api::Pod& pod) : pod_(&pod) {}

  void write(const Edit& edit) {
    const auto& container = pod_->containers[edit.container];
    switch (edit.target) {
      case Edit::Target::resource:
        set_member(path_of(container) + "/resources/limits", container.limits, edit);
        set_member(path_of(container) + "/resources/requests", container.requests, edit);
        break;
      case Edit::Target::annotation:
        if (!pod_->has_metadata && is_new("/metadata")) add("/metadata", "{}");
        set_member("/metadata/annotations", pod_->annotations, edit);
        break;
      case Edit::Target::env:
        append_variable(path_of(container) + "/env", container.has_env, edit);
        break;
      case Edit::Target::spec:
        add("/spec/" + edit.key, json_string(edit.value.value_or("")));
        break;
    }
  }

  std::string finish() && { return text_.empty() ? "" : std::move(text_ += ']'); }

 private:
  static std::string path_of(const api::Container& container) {
    return (container.role == api::Role::app ? "/spec/containers/" : "/spec/initContainers/") +
           std::to_string(container.index);
  }

  bool is_new(const std::string& path) { return created_.insert(path).second; }

  std::string& open(std::string_view op, std::string_view path) {
    text_ += text_.empty() ? '[' : ',';
    return text_.append(R"({"op":")").append(op).append(R"(","path":)").append(json_string(path));
  }
  void add(std::string_view path, std::string_view json_value) {
    open("add", path).append(R"(,"value":)").append(json_value) += '}';
  }
  void remove(std::string_view path) { open("remove", path) += '}'; }

  /// "add" also replaces, but it cannot reach into a mapping that is not there.
  void set_member(const std::string& path, const StringMap& before, const Edit& edit) {
    if (!edit.value) {
      if (before.contains(edit.key)) remove(path + "/" + escaped(edit.key));
    } else if (before.empty() && is_new(path)) {
      add(path, "{" + json_string(edit.key) + ":" + json_string(*edit.value) + "}");
    } else {
      add(path + "/" + escaped(edit.key), json_string(*edit.value));
    }
  }

  void append_variable(const std::string& path, bool list_exists, const Edit& edit) {
    const auto variable =
        fmt::format(R"({{"name":{},"value":{}}})", json_string(edit.key), json_string(edit.value.value_or("")));
    if (!list_exists && is_new(path)) {
      add(path, "[" + variable + "]");
    } else {
      add(path + "/-", variable);
    }
  }

  const api::Pod* pod_;
  std::string text_;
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

std::string render_patch(const api::Pod& pod, const devices::Edits& edits) {
  PatchWriter writer(pod);
  edits.for_each([&](const Edit& edit) { writer.write(edit); });
  return std::move(writer).finish();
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
