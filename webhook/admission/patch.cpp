#include "webhook/admission/patch.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <boost/json/monotonic_resource.hpp>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <set>

namespace gpugate::admission {
namespace {

using devices::Edit;

constexpr std::string_view required_key = "requiredDuringSchedulingIgnoredDuringExecution";

std::string escaped(std::string key) {
  boost::replace_all(key, "~", "~0");
  boost::replace_all(key, "/", "~1");
  return key;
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
        if (!pod_->has_metadata && is_new("/metadata")) add("/metadata").emplace_object();
        set_member("/metadata/annotations", pod_->annotations, edit);
        break;
      case Edit::Target::env:
        append_variable(path_of(container) + "/env", container.has_env, edit);
        break;
      case Edit::Target::spec:
        add("/spec/" + edit.key) = edit.value.value_or("");
        break;
    }
  }

  /// Terms are alternatives, so each needs it. An empty one matches no node, and would with it.
  void require(const api::Requirement& label) {
    const json::object expression{
        {"key", label.key}, {"operator", "In"}, {"values", json::array(label.values.begin(), label.values.end())}};
    const auto& terms = pod_->affinity.terms;
    for (std::size_t i = 0; i < terms.size(); ++i) {
      const auto path =
          fmt::format("/spec/affinity/nodeAffinity/{}/nodeSelectorTerms/{}/matchExpressions", required_key, i);
      if (!terms[i].labels.empty()) {
        add(path + "/-") = expression;
      } else if (!terms[i].empty()) {
        add(path).emplace_array().push_back(expression);
      }
    }
    if (!terms.empty()) return;
    if (!pod_->affinity.has_affinity) add("/spec/affinity").emplace_object();
    if (!pod_->affinity.has_node_affinity) add("/spec/affinity/nodeAffinity").emplace_object();
    json::object term;
    term["matchExpressions"].emplace_array().push_back(expression);
    auto& required = add(fmt::format("/spec/affinity/nodeAffinity/{}", required_key)).emplace_object();
    required["nodeSelectorTerms"].emplace_array().push_back(term);
  }

  [[nodiscard]] std::string text() const { return operations_.empty() ? "" : json::serialize(operations_); }

 private:
  static std::string path_of(const api::Container& container) {
    return (container.role == api::Role::app ? "/spec/containers/" : "/spec/initContainers/") +
           std::to_string(container.index);
  }

  bool is_new(const std::string& path) { return created_.insert(path).second; }

  /// Returns the operation's value, for the caller to fill in.
  json::value& add(std::string_view path) { return append("add", path)["value"]; }
  void remove(std::string_view path) { append("remove", path); }

  json::object& append(std::string_view op, std::string_view path) {
    auto& operation = operations_.emplace_back(nullptr).emplace_object();
    operation["op"] = op;
    operation["path"] = path;
    return operation;
  }

  /// "add" also replaces, but it cannot reach into a mapping that is not there.
  void set_member(const std::string& path, const StringMap& before, const Edit& edit) {
    if (!edit.value) {
      if (before.contains(edit.key)) remove(path + "/" + escaped(edit.key));
    } else if (before.empty() && is_new(path)) {
      add(path).emplace_object()[edit.key] = *edit.value;
    } else {
      add(path + "/" + escaped(edit.key)) = *edit.value;
    }
  }

  void append_variable(const std::string& path, bool list_exists, const Edit& edit) {
    const json::object variable{{"name", edit.key}, {"value", edit.value.value_or("")}};
    if (!list_exists && is_new(path)) {
      add(path).emplace_array().push_back(variable);
    } else {
      add(path + "/-") = variable;
    }
  }

  const api::Pod* pod_;
  json::monotonic_resource arena_;
  json::array operations_ = json::array(&arena_);
  std::set<std::string> created_;
};

}  // namespace

std::string unescaped(std::string_view token) {
  std::string key(token);
  boost::replace_all(key, "~1", "/");
  boost::replace_all(key, "~0", "~");
  return key;
}

std::string render_patch(const api::Pod& pod, const devices::Edits& edits) {
  PatchWriter writer(pod);
  edits.for_each([&](const Edit& edit) { writer.write(edit); });
  if (const auto& label = edits.required()) writer.require(*label);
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
