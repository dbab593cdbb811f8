#include "kube/url.hpp"

#include <fmt/format.h>

#include <boost/url/encode.hpp>
#include <boost/url/grammar/alnum_chars.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

namespace gpugate::kube {

std::string url_encode(std::string_view text) {
  namespace urls = boost::urls;
  const bool is_dot_segment = text == "." || text == "..";
  return is_dot_segment ? urls::encode(text, urls::grammar::alnum_chars) : urls::encode(text, urls::unreserved_chars);
}

std::string path_of(std::string_view api_version, std::string_view plural, std::string_view name_space,
                    std::string_view name) {
  return fmt::format("/{}/{}{}/{}{}", api::group_of(api_version).empty() ? "api" : "apis", api_version,
                     name_space.empty() ? "" : "/namespaces/" + url_encode(name_space), plural,
                     name.empty() ? "" : "/" + url_encode(name));
}

std::string path_of(const api::Kind& kind, std::string_view name_space, std::string_view name) {
  return path_of(kind.api_version, kind.plural, kind.namespaced ? name_space : "", name);
}

std::string with_query(std::string path, const StringMap& parameters) {
  for (const auto& [key, value] : parameters) {
    if (!value.empty())
      path += fmt::format("{}{}={}", path.find('?') == std::string::npos ? '?' : '&', key, url_encode(value));
  }
  return path;
}

}  // namespace gpugate::kube
