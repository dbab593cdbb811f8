#include "config/built_ins.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "devices/profile/built_in_data.hpp"
#include "devices/profile/profile_reader.hpp"

namespace gpugate::config {
namespace {

/// The values for one profile, and where each was found.
class Values {
 public:
  Values(const Field& source, const Field& variant, bool from_hami) {
    take(source["values"], false);
    take(variant, from_hami);
  }

  /// A string that is one reference and nothing else takes the value's own type.
  void fill(json::value& place, int depth = 0) {
    if (auto* object = place.if_object()) {
      for (auto& member : *object) fill(member.value(), depth);
    } else if (auto* list = place.if_array()) {
      for (auto& item : *list) fill(item, depth);
    } else if (place.is_string() && depth < 3) {
      std::string text(place.get_string());
      const auto start = text.find("${");
      const auto end = text.find('}', start);
      if (end == std::string::npos) return;
      const auto& value = find(text.substr(start + 2, end - start - 2));
      if (start == 0 && end + 1 == text.size()) {
        place = value.present() ? value.json() : nullptr;
      } else {
        place = text.replace(start, end - start + 1, value.scalar());
      }
      fill(place, depth + 1);
    }
  }

  /// The value that was put at this path of the profile, if one was.
  [[nodiscard]] const Field* origin(const json::value& unfilled, const std::vector<std::string>& path) const {
    std::string pointer;
    for (const auto& step : path) {
      boost::system::error_code ignored;
      const auto* place = unfilled.find_pointer(pointer.append("/").append(step), ignored);
      if (place == nullptr || !place->is_string()) continue;
      const std::string_view text = place->get_string();
      return text.starts_with("${") ? lookup(values_, text.substr(2, text.size() - 3)) : nullptr;
    }
    return nullptr;
  }

 private:
  /// HAMi writes 0 or "" for what is not set.
  void take(const Field& source, bool skip_blanks) {
    for (const auto& [name, value] : source.members()) {
      const bool blank = !value.is_object() && !value.is_list() && (value.scalar().empty() || value.scalar() == "0");
      if (!blank || !skip_blanks) values_.insert_or_assign(std::string(name), value);
    }
  }

  const Field& find(const std::string& name) const {
    const auto* value = lookup(values_, name);
    if (value == nullptr) throw FieldError({}, name + " is missing");
    return *value;
  }

  ByName<Field> values_;
};

/// The profile's part of HAMi's file: a mapping, or for a profile with variants, a list of them.
std::optional<Field> hami_section(const Field& profile, const Field& device_config) {
  for (const auto& path : profile["hamiSection"].strings()) {
    auto section = device_config;
    for (const auto key : split(path, '.')) section = section.is_list() ? section : section[key];
    if (section.present()) return section;
  }
  return std::nullopt;
}

std::vector<Field> each_of(const Field& variants, const Field& source) {
  return source["variants"].present() ? variants.items() : std::vector{variants};
}

devices::Profile instantiate(const Field& source, const Field& variant, bool from_hami) {
  Values values(source, variant, from_hami);
  auto unfilled = source.json();
  for (const auto* key : {"hamiSection", "values", "variants"}) unfilled.as_object().erase(key);
  auto filled = unfilled;
  devices::Profile profile;
  try {
    values.fill(filled);
    profile.name = Field(filled).required("name");
    filled.as_object().erase("name");
    read_profile(Field(filled), profile);
  } catch (const FieldError& error) {
    if (!from_hami) throw;
    const auto* origin = values.origin(unfilled, error.path());
    (origin != nullptr ? *origin : variant).fail(error.cause());
  }
  return profile;
}

}  // namespace

std::vector<devices::Profile> built_in_profiles(const Document& hami_device_config) {
  std::vector<devices::Profile> profiles;
  for (const auto& document : devices::built_in_data("devices/profiles/")) {
    const auto source = document.root();
    std::optional<Field> section;
    hami_device_config.located([&] { section = hami_section(source, hami_device_config.root()); });
    const auto variants = section.value_or(source["variants"]);
    (section ? hami_device_config : document).located([&] {
      for (const auto& variant : each_of(variants, source)) {
        profiles.push_back(instantiate(source, variant, section.has_value()));
      }
    });
  }
  return profiles;
}

std::vector<json::value> with_default_values(const Field& source) {
  std::vector<json::value> profiles;
  for (const auto& variant : each_of(source["variants"], source)) {
    Values(source, variant, false).fill(profiles.emplace_back(source.json()));
  }
  return profiles;
}

}  // namespace gpugate::config
