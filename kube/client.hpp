#pragma once

#include <functional>

#include "kube/async.hpp"
#include "kube/kubeconfig.hpp"

namespace gpugate::kube {

/// After a 429, as with kubectl.
inline constexpr int most_retries = 10;

struct Request {
  std::string method;
  std::string path;
  std::string body{};
  std::string content_type = "application/json";
  std::chrono::milliseconds timeout = std::chrono::seconds(30);  // for each read and write
  std::size_t largest_answer = std::size_t{32} << 20U;           // or line of a stream
};

struct Response {
  int status = 0;  // 0 if there was no answer; the body then says why
  std::string body;
  std::vector<std::string> warnings;
  std::chrono::seconds retry_after{0};
  bool too_large = false;

  [[nodiscard]] bool ok() const { return status >= 200 && status < 300; }
  /// One line on what went wrong.
  [[nodiscard]] std::string error() const;
};

/// A Kubernetes API client. It keeps connections open, and belongs to one thread.
class Client {
 public:
  /// Returns whether to go on.
  using LineHandler = std::function<bool(std::string_view line)>;

  /// For a command that has a person waiting, and no loop of its own to try again in.
  struct Patience {
    std::chrono::milliseconds timeout;  // in place of each request's
  };

  Client(const Executor& executor, Access access, std::optional<Patience> patience = std::nullopt);
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  Client(Client&&) = delete;
  Client& operator=(Client&&) = delete;
  ~Client();

  /// With a handler, the body of a 200 is given to it line by line as it comes. Failure is a response, not a throw.
  Task<Response> send(const Request& request, const LineHandler* on_line = nullptr);
  Task<Response> get(std::string path);

 private:
  class Transport;
  Task<Response> send_patiently(Request request);

  std::unique_ptr<Transport> transport_;
  std::optional<Patience> patience_;
};

}  // namespace gpugate::kube
