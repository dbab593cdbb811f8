#include "kube/proxy.hpp"

#include "catch.hpp"

namespace gpugate::kube {

TEST_CASE("NO_PROXY is read as Go reads it") {
  const auto [no_proxy, server, is_proxied] = GENERATE(table<std::string, std::string, bool>({
      {"", "api.example.com", true},
      {"", "localhost:6443", false},
      {"", "[::1]:6443", false},
      {"example.com", "api.Example.com", false},
      {"EXAMPLE.com", "example.com", false},
      {"example.com", "badexample.com", true},
      {".example.com", "example.com", true},
      {"a, *.example.com", "api.example.com", false},
      {"example.com:443", "example.com", false},
      {"example.com:443", "example.com:6443", true},
      {"192.0.2.0/24", "192.0.2.9", false},
      {"192.0.2.0/29", "192.0.2.9", true},
      {"2001:db8::/32", "[2001:db8::1]", false},
      {"2001:db8:0::1", "[2001:db8::1]", false},
      {"[2001:db8::1]:80", "[2001:db8::1]", true},
  }));
  CAPTURE(no_proxy, server);
  const StringMap environment{{"https_proxy", "proxy:3128"}, {"NO_PROXY", no_proxy}};
  CHECK(proxy_from(environment, parse_endpoint(server, "https").value_or(Endpoint())).has_value() == is_proxied);
}

}  // namespace gpugate::kube
