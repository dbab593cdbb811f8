#pragma once

#include <atomic>

#include "certs/serving_context.hpp"
#include "kube/async.hpp"
#include "webhook/server/http.hpp"

namespace gpugate::server {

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
  /// Stops accepting, and waits up to `timeout` for the requests in hand.
  Task<> drain(std::chrono::milliseconds timeout);
  /// Stops the threads. The handler is not called again.
  void stop();

 private:
  class Engine;
  std::unique_ptr<Engine> engine_;
};

/// The cores that this process may use, within its cgroup's limit.
std::size_t available_cores();

}  // namespace gpugate::server
