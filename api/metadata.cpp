#include "api/metadata.hpp"

#include <boost/algorithm/string/trim.hpp>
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
  const char* rest = strptime(text.c_str(), "%Y-%m-%dT%H:%M:%S", &parts);
  const std::string zone(rest != nullptr ? boost::trim_left_copy_if(std::string(rest), boost::is_any_of(".0123456789"))
                                         : "");
  if (strptime(zone.c_str(), "%z", &parts) == nullptr) field.fail("expected a time such as 2030-01-31T12:00:00Z");
  const auto offset = parts.tm_gmtoff;
  return timegm(&parts) - offset;
}

std::string read_owner(const Field& object) {
  for (const auto& owner : object["metadata"]["ownerReferences"].items()) {
    if (owner["controller"].flag()) return owner[owner["uid"].present() ? "uid" : "name"].scalar();
  }
  return {};
}

FieldFilter owner_filter() { return {"ownerReferences", {{"uid"}, {"name"}, {"controller"}}}; }

}  // namespace gpugate::api
