#include "webhook/server/link.hpp"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include <boost/asio/as_tuple.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>

namespace gpugate::server {
namespace {

constexpr auto with_error = asio::as_tuple(asio::use_awaitable);

/// OpenSSL reads on for as long as records keep coming that are not data, such as key updates. One read for each turn
/// of the event loop keeps such a client from holding the thread.
long ration_reads(BIO* socket, int operation, const char* /*data*/, std::size_t /*size*/, int /*number*/,
                  long /*long_number*/, int result, std::size_t* /*processed*/) {
  auto& may_receive = *reinterpret_cast<bool*>(BIO_get_callback_arg(socket));
  if (operation != BIO_CB_READ || std::exchange(may_receive, false)) return result;
  BIO_set_retry_read(socket);
  return -1;
}

}  // namespace

Link::Link(asio::ip::tcp::socket& socket, SSL* session) : socket_(&socket), session_(session, SSL_free) {
  if (!session_) return;
  socket.non_blocking(true);
  if (SSL_set_fd(session, socket.native_handle()) != 1) throw std::runtime_error("cannot set up TLS");
  SSL_set_read_ahead(session, 1);
  BIO_set_callback_arg(SSL_get_rbio(session), reinterpret_cast<char*>(&may_receive_));
  BIO_set_callback_ex(SSL_get_rbio(session), ration_reads);
}

template <class Call>
Task<bool> Link::persist(Call call, int wanted) {
  for (;;) {
    if (wanted != SSL_ERROR_NONE) {
      const auto wait = wanted == SSL_ERROR_WANT_READ ? asio::socket_base::wait_read : asio::socket_base::wait_write;
      co_await socket_->async_wait(wait, with_error);
      may_receive_ = true;
    }
    // The descriptor of a closed socket may be another connection's by now.
    if (!socket_->is_open()) co_return false;
    ERR_clear_error();
    const int result = call();
    if (result == 1) co_return true;
    wanted = SSL_get_error(session_.get(), result);
    if (wanted != SSL_ERROR_WANT_READ && wanted != SSL_ERROR_WANT_WRITE) co_return false;
  }
}

Task<std::string> Link::shake_hands() {
  const auto accept = [this] { return SSL_accept(session_.get()); };
  if (!session_ || co_await persist(accept, SSL_ERROR_WANT_READ)) co_return std::string();
  const char* reason = ERR_reason_error_string(ERR_get_error());
  co_return reason != nullptr ? reason : "the connection ended";
}

Task<std::size_t> Link::read(asio::mutable_buffer room) {
  if (!session_) co_return std::get<1>(co_await socket_->async_read_some(room, with_error));
  std::size_t size = 0;
  const auto read = [&] { return SSL_read_ex(session_.get(), room.data(), room.size(), &size); };
  const bool done = co_await persist(read, SSL_has_pending(session_.get()) == 1 ? SSL_ERROR_NONE : SSL_ERROR_WANT_READ);
  co_return done ? size : 0;
}

Task<bool> Link::write(std::string_view bytes) {
  if (!session_) co_return !std::get<0>(co_await asio::async_write(*socket_, asio::buffer(bytes), with_error));
  std::size_t size = 0;
  const auto write = [&] { return SSL_write_ex(session_.get(), bytes.data(), bytes.size(), &size); };
  co_return co_await persist(write, SSL_ERROR_NONE);
}

}  // namespace gpugate::server
