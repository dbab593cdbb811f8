#pragma once

#include <functional>
#include <span>

#include "webhook/cache/store.hpp"

namespace gpugate::cache {

/// The store for a kind whose objects are simply kept as they are read. An `Object` has a `name`.
template <class Object>
class ObjectStore final : public Store {
 public:
  using Reader = std::function<Object(const Field&)>;
  /// Is told the name of each object that has come, changed or gone.
  using Listener = std::function<void(const std::string&)>;

  ObjectStore(List& all, const api::Kind& kind, Reader read, Listener changed = {})
      : Store(all, kind), read_(std::move(read)), changed_(std::move(changed)) {}

  /// By name. The objects of a cluster-scoped kind are in the empty namespace.
  [[nodiscard]] std::span<const Object> in(std::string_view name_space = {}) const {
    const auto* objects = lookup(by_namespace_, name_space);
    return objects != nullptr ? *objects : std::span<const Object>();
  }

  [[nodiscard]] const Object* find(std::string_view name, std::string_view name_space = {}) const {
    const auto objects = in(name_space);
    const auto place = place_of(name, objects);
    return place != objects.end() && place->name == name ? &*place : nullptr;
  }

  /// Those that have an object, in order.
  [[nodiscard]] std::vector<std::string> namespaces() const {
    std::vector<std::string> names;
    names.reserve(by_namespace_.size());
    for (const auto& entry : by_namespace_) names.push_back(entry.first);
    std::ranges::sort(names);
    return names;
  }

  void put(const Field& object, const Now& /*now*/) override { put(read_(object), namespace_in(key_for(object))); }

  void put(Object fresh, std::string_view name_space = {}) {
    auto& objects = by_namespace_[std::string(name_space)];
    auto place = place_of(fresh.name, objects);
    if (place == objects.end() || place->name != fresh.name) place = objects.emplace(place);
    *place = std::move(fresh);
    if (changed_) changed_(place->name);
  }

  void erase(const std::string& key) override {
    const auto found = by_namespace_.find(namespace_in(key));
    if (found == by_namespace_.end()) return;
    std::erase_if(found->second, [name = name_in(key)](const Object& object) { return object.name == name; });
    if (found->second.empty()) by_namespace_.erase(found);
    if (changed_) changed_(std::string(name_in(key)));
  }

  [[nodiscard]] std::vector<std::string> keys() const override {
    std::vector<std::string> keys;
    for (const auto& [name_space, objects] : by_namespace_) {
      for (const auto& object : objects) keys.push_back(key_of(name_space, object.name));
    }
    return keys;
  }

 private:
  template <class Objects>
  static auto place_of(std::string_view name, Objects& objects) {
    return std::ranges::lower_bound(objects, name, std::less<>(), &Object::name);
  }

  Reader read_;
  Listener changed_;
  ByName<std::vector<Object>> by_namespace_;
};

}  // namespace gpugate::cache
