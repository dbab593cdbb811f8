#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <variant>

#include "base/string_map.hpp"
#include "kube/async.hpp"

namespace gpugate::server {

/// It points into the connection's buffers, and lasts until the handler returns.
struct HttpRequest {
  std::string_view method;
  std::string_view path;
  StringMap query;
  std::string_view content_type;
  std::string_view body;
};

struct HttpResponse {
  int status = 200;
  std::string body;
  std::string_view content_type = "text/plain; charset=utf-8";
  std::string_view allow{};  // for a 405
};

/// A handler that has to wait returns a task, so that the request's body is not held meanwhile.
using Answer = std::variant<HttpResponse, Task<HttpResponse>>;
using Handler = std::function<Answer(const HttpRequest&)>;

struct Limits {
  std::size_t body_bytes = std::size_t{32} << 20U;
  /// Bodies above this size share `buffered_bytes`. Smaller ones are bounded by the connections, and never wait on
  /// them.
  std::size_t small_body_bytes = std::size_t{32} << 10U;
  std::size_t buffered_bytes = std::size_t{64} << 20U;
  std::size_t connections = 1024;
  std::chrono::milliseconds request_time = std::chrono::seconds(10);
  /// Longer than the 90 s after which the API server closes its idle connections.
  std::chrono::milliseconds idle_time = std::chrono::seconds(120);
};

enum class Rejection : std::uint8_t { connections, handshake, malformed, timeout, too_large, overloaded };
inline constexpr std::array<std::string_view, 6> rejection_names{"connections", "handshake", "malformed",
                                                                 "timeout",     "too_large", "overloaded"};

}  // namespace gpugate::server
