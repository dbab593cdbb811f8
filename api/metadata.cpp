#include "api/metadata.hpp"

#include <ctime>

#include "base/text.hpp"

namespace gpugate::api {

FieldFilter metadata_filter(std::vector<FieldFilter> others) {
  others.insert(others.begin(), {{"name"}, {"namespace"}, {"resourceVersion"}});
  return {"metadata", std::move(others)};
}

std::uint64_t read_version(const Field& object) {
  return static_cast<std::uint64_t>(parse_digits(object["metadata"]["resourceVersion"].scalar()).value_or(0));
}

std::int64_t read_unix_time(const Field& field) {
  const auto text = field.string();
  std::tm parts{};
  if (strptime(text.c_str(), "%Y-%m-%dT%H:%M:%S", &parts) == nullptr || !text.ends_with('Z')) {
    field.fail("expected a time such as 2030-01-31T12:00:00Z");
  }
  return timegm(&parts);
}

std::string read_owner(const Field& object) {
  for (const auto& owner : object["metadata"]["ownerReferences"].items()) {
    if (owner["controller"].flag()) return owner[owner["uid"].present() ? "uid" : "name"].scalar();
  }
  return {};
}

FieldFilter owner_filter() { return {"ownerReferences", {{"uid"}, {"name"}, {"controller"}}}; }

}  // namespace gpugate::api
