#include "api/metadata.hpp"

#include "base/text.hpp"

namespace gpugate::api {

FieldFilter metadata_filter(std::vector<FieldFilter> others) {
  others.insert(others.begin(), {{"name"}, {"namespace"}, {"resourceVersion"}});
  return {"metadata", std::move(others)};
}

std::uint64_t read_version(const Field& object) {
  return static_cast<std::uint64_t>(parse_digits(object["metadata"]["resourceVersion"].scalar()).value_or(0));
}

std::string read_owner(const Field& object) {
  for (const auto& owner : object["metadata"]["ownerReferences"].items()) {
    if (owner["controller"].flag()) return owner[owner["uid"].present() ? "uid" : "name"].scalar();
  }
  return {};
}

FieldFilter owner_filter() { return {"ownerReferences", {{"uid"}, {"name"}, {"controller"}}}; }

}  // namespace gpugate::api
