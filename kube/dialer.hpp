#pragma once

#include "kube/credentials.hpp"
#include "kube/stream.hpp"

namespace gpugate::kube {

/// The message, without the place in Asio that threw it.
std::string cause_of(const std::runtime_error& error);

/// Opens streams to the server, through its proxy if it has one.
class Dialer {
 public:
  Dialer(const Access& access, const Credentials& credentials);

  /// Throws std::runtime_error that says which step failed.
  Task<> connect(Stream& stream, SteadyClock::duration timeout);

 private:
  const Access* access_;
  asio::ssl::context server_tls_;
  std::optional<asio::ssl::context> proxy_tls_;
};

}  // namespace gpugate::kube
