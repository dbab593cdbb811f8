#pragma once

#include <atomic>
#include <functional>

#include "certs/serving_context.hpp"
#include "kube/async.hpp"

namespace gpugate::server {

/// It points into the connection's buffers, and lasts until the response is made.
struct HttpRequest {
  std::string_view method;
  std::string_view path;
  std::string_view query;
  std::string_view content_type;
  std::string_view body;
};

struct HttpResponse {
  int status = 200;
  std::string body;
  std::string_view content_type = "text/plain; charset=utf-8";
  std::string_view allow{};  // for a 405
};

using Handler = std::function<Task<HttpResponse>(const HttpRequest&)>;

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

/// An HTTP/1.1 server: one coroutine for each connection, on threads of its own.
class Listener {
 public:
  struct Options {
    std::string address;  // HOST:PORT; an empty host is every address, and port 0 any free port
    std::size_t threads = 1;
    Limits limits{};
    const certs::ServingContext* tls = nullptr;  // null for plain HTTP
    Log log{};
  };

  /// Throws std::runtime_error if it cannot listen.
  Listener(Options options, Handler handler);
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  Listener(Listener&&) = delete;
  Listener& operator=(Listener&&) = delete;
  ~Listener();

  [[nodiscard]] const std::string& address() const;
  [[nodiscard]] std::uint64_t rejected(Rejection cause) const;

  /// From now on each answer closes its connection, so that clients move to other replicas.
  void wind_down();
  /// Stops accepting, and waits up to `patience` for the requests in hand.
  Task<> drain(std::chrono::milliseconds patience);
  /// Stops the threads. The handler is not called again.
  void stop();

 private:
  class Engine;
  std::unique_ptr<Engine> engine_;
};

/// The cores that this process may use, within its cgroup's limit.
std::size_t available_cores();

}  // namespace gpugate::server
