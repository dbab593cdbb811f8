#pragma once

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace gpugate {

/// Labels, annotations, resources or variables, in their written order. They are few, so a scan beats a tree.
class StringMap {
 public:
  using Entry = std::pair<std::string, std::string>;

  StringMap() = default;
  StringMap(std::initializer_list<Entry> entries) : entries_(entries) {}

  /// The last entry wins, as it does among a container's variables. An empty key, which is how a profile says that
  /// it has no such name, finds nothing.
  [[nodiscard]] const std::string* find(std::string_view key) const {
    if (key.empty()) return nullptr;
    for (auto i = entries_.size(); i > 0; --i) {
      if (entries_[i - 1].first == key) return &entries_[i - 1].second;
    }
    return nullptr;
  }
  [[nodiscard]] bool contains(std::string_view key) const { return find(key) != nullptr; }
  /// Empty if the key is absent.
  [[nodiscard]] std::string_view value(std::string_view key) const {
    const auto* found = find(key);
    return found != nullptr ? *found : std::string_view{};
  }

  void reserve(std::size_t size) { entries_.reserve(size); }
  void add(std::string_view key, std::string_view value) { entries_.emplace_back(key, value); }
  void add_if_absent(std::string_view key, std::string_view value) {
    if (!contains(key)) add(key, value);
  }
  void erase(std::string_view key) {
    std::erase_if(entries_, [&](const Entry& entry) { return entry.first == key; });
  }

  [[nodiscard]] bool empty() const { return entries_.empty(); }
  [[nodiscard]] auto begin() const { return entries_.begin(); }
  [[nodiscard]] auto end() const { return entries_.end(); }
  bool operator==(const StringMap&) const = default;

 private:
  std::vector<Entry> entries_;
};

struct StringHash {
  using is_transparent = void;
  std::size_t operator()(std::string_view text) const { return std::hash<std::string_view>{}(text); }
};

/// A hash map that can be searched with a string_view.
template <class Value>
using ByName = std::unordered_map<std::string, Value, StringHash, std::equal_to<>>;

/// The mapped value, or null.
template <class Map, class Key>
auto* lookup(Map& map, const Key& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found->second;
}

template <class Range, class Value>
bool includes(const Range& range, const Value& value) {
  return std::ranges::any_of(range, [&](const auto& item) { return item == value; });
}

}  // namespace gpugate
