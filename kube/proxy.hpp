#pragma once

#include <optional>

#include "base/string_map.hpp"

namespace gpugate::kube {

/// The URL of a server or a proxy, in parts.
struct Endpoint {
  std::string scheme = "https";
  std::string host;
  std::string port = "443";
  std::string path{};  // with no slash at the end
  std::string user{};
  std::string password{};

  /// HOST:PORT, as a URL has it.
  [[nodiscard]] std::string authority() const;
};

/// Empty unless the text is an http, https or socks5 URL with a host. `scheme` is for text that has none.
std::optional<Endpoint> parse_endpoint(std::string_view text, std::string_view scheme);

/// The proxy that HTTPS_PROXY, HTTP_PROXY and NO_PROXY give for a server, by the rules of Go and so of kubectl.
std::optional<Endpoint> proxy_from(const StringMap& environment, const Endpoint& server);

}  // namespace gpugate::kube
