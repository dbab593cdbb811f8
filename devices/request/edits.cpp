#include "devices/request/edits.hpp"

namespace gpugate::devices {

void Edits::set_resource(std::size_t container, const std::string& key, std::optional<std::int64_t> value) {
  edits_.push_back(
      {Edit::Target::resource, key, value ? std::optional(std::to_string(*value)) : std::nullopt, container});
}

void Edits::set_env(const api::Pod& pod, std::size_t container, const std::string& name, const std::string& value) {
  const auto* current = pod.containers[container].env.find(name);
  if (current == nullptr || *current != value) edits_.push_back({Edit::Target::env, name, value, container});
}

void Edits::set_annotation(const api::Pod& pod, const std::string& key, std::optional<std::string> value) {
  const auto* current = pod.annotations.find(key);
  if (current == nullptr && !value) return;
  // Several containers may each want a value here. The last one wins.
  std::erase_if(annotations_, [&](const Edit& edit) { return edit.key == key; });
  if (current == nullptr || *current != value)
    annotations_.push_back({Edit::Target::annotation, key, std::move(value)});
}

void Edits::set_spec(const std::string& field, const std::string& value) {
  edits_.push_back({Edit::Target::spec, field, value});
}

}  // namespace gpugate::devices
