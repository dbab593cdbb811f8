#pragma once

#include <boost/asio/ssl/context.hpp>
#include <boost/beast/core/buffers_range.hpp>
#include <boost/beast/core/buffers_to_string.hpp>
#include <boost/beast/core/tcp_stream.hpp>

#include "kube/async.hpp"

namespace gpugate::kube {

/// TCP under any number of TLS layers: one for the server, and one for a proxy. The layers are hidden behind plain
/// callbacks, since Asio's operations on nested stream types take minutes to compile.
class Stream {
 public:
  using executor_type = Executor;
  using lowest_layer_type = Stream;

  explicit Stream(boost::beast::tcp_stream& tcp);
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  Stream(Stream&&) = delete;
  Stream& operator=(Stream&&) = delete;
  ~Stream();

  /// Adds a layer, and returns its session.
  SSL* add_tls(asio::ssl::context& context);
  Task<boost::system::error_code> handshake();

  boost::beast::tcp_stream& tcp() { return *tcp_; }

  // What Asio asks of a stream.
  Executor get_executor() { return tcp_->get_executor(); }
  Stream& lowest_layer() { return *this; }
  template <class Buffers, class Handler>
  void async_read_some(const Buffers& buffers, Handler handler) {
    const auto range = boost::beast::buffers_range_ref(buffers);
    read(range.begin() != range.end() ? *range.begin() : asio::mutable_buffer(), copyable(std::move(handler)));
  }
  template <class Buffers, class Handler>
  void async_write_some(const Buffers& buffers, Handler handler) {
    write(boost::beast::buffers_to_string(buffers), copyable(std::move(handler)));
  }

 private:
  using Callback = std::function<void(boost::system::error_code, std::size_t)>;
  struct Tls;

  template <class Handler>
  static Callback copyable(Handler handler) {
    return [shared = std::make_shared<Handler>(std::move(handler))](boost::system::error_code error, std::size_t size) {
      std::move (*shared)(error, size);
    };
  }
  void read(asio::mutable_buffer buffer, Callback done);
  void write(std::string bytes, Callback done);

  boost::beast::tcp_stream* tcp_;
  std::unique_ptr<Tls> tls_;
  std::string writing_;
};

}  // namespace gpugate::kube
