#pragma once

#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <memory>
#include <optional>

#include "webhook/server/http.hpp"
#include "webhook/server/lease.hpp"

namespace gpugate::server {

/// Why a request will not be read to its end.
struct Flaw {
  Rejection cause;
  int status;
  std::string why;
};

/// How a request wants to be answered.
struct Manner {
  bool keep_alive = false;
  bool head_only = false;
};

/// Turns one connection's bytes into requests, within the limits. It does no I/O.
class Intake {
 public:
  static constexpr std::size_t read_size = std::size_t{16} << 10U;

  /// `buffered` counts the bytes of all connections' large bodies.
  Intake(const Limits& limits, std::atomic<std::size_t>& buffered);

  [[nodiscard]] boost::asio::mutable_buffer room();
  void received(std::size_t size) { buffer_.commit(size); }
  [[nodiscard]] bool has_input() const { return buffer_.size() > 0; }

  /// Reads on, to the end of the input or of the request.
  [[nodiscard]] std::optional<Flaw> parse();
  [[nodiscard]] bool expects_continue() const;
  [[nodiscard]] bool is_done() const { return in_place_ ? buffer_.size() >= *in_place_ : parser_->is_done(); }
  [[nodiscard]] HttpRequest request() const;
  /// Lets go of the request, and makes ready for the next.
  Manner finish();

 private:
  using Parser = boost::beast::http::request_parser<boost::beast::http::string_body>;

  void start();
  [[nodiscard]] Flaw flaw_of(const boost::system::error_code& error) const;

  const Limits* limits_;
  // Bounded, since the parser puts no limit on a chunk's header or on trailers.
  boost::beast::flat_buffer buffer_{2 * read_size};
  std::unique_ptr<Parser> parser_;       // Beast's parser reads one request, and cannot be assigned
  std::optional<std::size_t> in_place_;  // the size of a small body, which stays in the buffer
  Lease body_bytes_;
};

}  // namespace gpugate::server
