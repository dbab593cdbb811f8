#pragma once

#include <openssl/types.h>

#include <boost/asio/ip/tcp.hpp>

#include "kube/async.hpp"

namespace gpugate::server {

/// A client's connection, with or without TLS. OpenSSL is given the socket itself: Asio's stream would copy every
/// byte twice more, through 68 KiB of buffers for each connection.
class Link {
 public:
  /// Takes the session over. With none, the connection is plain.
  Link(asio::ip::tcp::socket& socket, SSL* session);
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;
  Link(Link&&) = delete;
  Link& operator=(Link&&) = delete;
  ~Link() = default;

  /// Returns what went wrong, or nothing.
  Task<std::string> shake_hands();
  /// Returns 0 once the connection has ended or failed.
  Task<std::size_t> read(asio::mutable_buffer room);
  /// Returns whether all was sent.
  Task<bool> write(std::string_view bytes);

 private:
  /// Calls OpenSSL until it has succeeded, or has failed for another reason than that the socket is not ready.
  /// `wanted` is what to wait for first, as an SSL_ERROR code.
  template <class Call>
  Task<bool> persist(Call call, int wanted);

  asio::ip::tcp::socket* socket_;
  bool may_receive_ = false;  // the session points to it
  std::unique_ptr<SSL, void (*)(SSL*)> session_;
};

}  // namespace gpugate::server
