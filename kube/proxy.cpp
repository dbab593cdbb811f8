#include "kube/proxy.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/asio/ip/address.hpp>
#include <boost/asio/ip/network_v4.hpp>
#include <boost/asio/ip/network_v6.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/url.hpp>

#include "base/text.hpp"

namespace gpugate::kube {
namespace {

namespace ip = boost::asio::ip;

std::string_view variable(const StringMap& environment, const std::string& name) {
  const auto value = environment.value(name);
  return value.empty() ? environment.value(boost::to_lower_copy(name)) : value;
}

std::optional<ip::address> address_in(const std::string& text) {
  boost::system::error_code error;
  const auto address = ip::make_address(text, error);
  return error ? std::nullopt : std::optional(address);
}

bool is_in_network(const ip::address& address, const std::string& cidr) {
  boost::system::error_code error;
  if (address.is_v4()) {
    const auto network = ip::make_network_v4(cidr, error);
    return !error && ip::network_v4(address.to_v4(), network.prefix_length()).canonical() == network.canonical();
  }
  const auto network = ip::make_network_v6(cidr, error);
  return !error && ip::network_v6(address.to_v6(), network.prefix_length()).canonical() == network.canonical();
}

/// One item of NO_PROXY: everything, a network, an address or a domain, the last two with a port or without.
bool excludes(const std::string& item, const std::string& host, const std::string& port) {
  const auto address = address_in(host);
  if (item == "*" || (address && (address == address_in(item) || is_in_network(*address, item)))) return true;
  const auto listed = boost::urls::parse_authority(std::string_view(item).substr(item.starts_with("*.") ? 1 : 0));
  if (!listed || (!listed->port().empty() && listed->port() != port)) return false;
  const auto name = listed->host_address();
  if (address) return address == address_in(name);
  return name.starts_with('.') ? host.ends_with(name) : host == name || host.ends_with("." + name);
}

}  // namespace

std::string Endpoint::authority() const {
  return boost::urls::url().set_host_address(host).encoded_host().decode() + ":" + port;
}

std::optional<Endpoint> parse_endpoint(std::string_view text, std::string_view scheme) {
  const auto whole =
      text.find("://") == std::string_view::npos ? fmt::format("{}://{}", scheme, text) : std::string(text);
  const auto url = boost::urls::parse_uri(whole);
  if (!url) return std::nullopt;
  Endpoint endpoint{boost::to_lower_copy(std::string(url->scheme())),
                    url->host_address(),
                    url->port(),
                    std::string(url->encoded_path()),
                    url->user(),
                    url->password()};
  const StringMap usual_ports{{"http", "80"}, {"https", "443"}, {"socks5", "1080"}, {"socks5h", "1080"}};
  if (endpoint.host.empty() || !usual_ports.contains(endpoint.scheme)) return std::nullopt;
  if (endpoint.port.empty()) endpoint.port = usual_ports.value(endpoint.scheme);
  if (endpoint.path.ends_with('/')) endpoint.path.pop_back();
  return endpoint;
}

std::optional<Endpoint> proxy_from(const StringMap& environment, const Endpoint& server) {
  const auto host = boost::to_lower_copy(server.host);
  if (const auto address = address_in(host); host == "localhost" || (address && address->is_loopback()))
    return std::nullopt;
  for (const auto& item : comma_items(variable(environment, "NO_PROXY"))) {
    if (excludes(boost::to_lower_copy(item), host, server.port)) return std::nullopt;
  }
  return parse_endpoint(variable(environment, server.scheme == "https" ? "HTTPS_PROXY" : "HTTP_PROXY"), "http");
}

}  // namespace gpugate::kube
