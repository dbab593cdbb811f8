#pragma once

#include <chrono>

#include "api/kind.hpp"
#include "base/json/field.hpp"

namespace gpugate::cache {

struct Now {
  std::chrono::steady_clock::time_point steady;
  std::int64_t unix_time;
};

/// An object's key is "namespace/name". One that is cluster-scoped has an empty namespace.
inline std::string key_of(std::string_view name_space, std::string_view name) {
  return std::string(name_space).append("/").append(name);
}
inline std::string_view namespace_in(std::string_view key) { return key.substr(0, key.find('/')); }
inline std::string_view name_in(std::string_view key) { return key.substr(key.find('/') + 1); }

/// What the cache keeps of one kind.
class Store {
 public:
  using List = std::vector<Store*>;

  /// Adds itself to `all`, which is how its kind comes to be watched, listed and read from files.
  Store(List& all, const api::Kind& kind) : kind_(&kind) { all.push_back(this); }
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  Store(Store&&) = delete;
  Store& operator=(Store&&) = delete;
  virtual ~Store() = default;

  [[nodiscard]] const api::Kind& kind() const { return *kind_; }
  [[nodiscard]] std::string key_for(const Field& object) const {
    const auto metadata = object["metadata"];
    return key_of(kind_->namespaced ? metadata["namespace"].scalar() : "", metadata["name"].scalar());
  }

  /// Throws FieldError for an object of the wrong shape.
  virtual void put(const Field& object, const Now& now) = 0;
  virtual void erase(const std::string& key) = 0;
  [[nodiscard]] virtual std::vector<std::string> keys() const = 0;
  /// Does what the passing of time, or a change in an earlier store, calls for.
  virtual void catch_up(const Now& /*now*/) {}

 private:
  const api::Kind* kind_;
};

}  // namespace gpugate::cache
