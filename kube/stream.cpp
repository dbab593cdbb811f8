#include "kube/stream.hpp"

#include <boost/asio/redirect_error.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>

namespace gpugate::kube {

struct Stream::Tls {
  Tls(boost::beast::tcp_stream& tcp, asio::ssl::context& context) : below(tcp), stream(below, context) {}

  Stream below;
  asio::ssl::stream<Stream&> stream;
};

Stream::Stream(boost::beast::tcp_stream& tcp) : tcp_(&tcp) {}
Stream::~Stream() = default;

SSL* Stream::add_tls(asio::ssl::context& context) {
  auto layer = std::make_unique<Tls>(*tcp_, context);
  layer->below.tls_ = std::move(tls_);
  tls_ = std::move(layer);
  return tls_->stream.native_handle();
}

Task<boost::system::error_code> Stream::handshake() {
  boost::system::error_code error;
  co_await tls_->stream.async_handshake(asio::ssl::stream_base::client,
                                        asio::redirect_error(asio::use_awaitable, error));
  co_return error;
}

void Stream::read(asio::mutable_buffer buffer, Callback done) {
  tls_ ? tls_->stream.async_read_some(buffer, std::move(done)) : tcp_->async_read_some(buffer, std::move(done));
}

void Stream::write(std::string bytes, Callback done) {
  writing_ = std::move(bytes);
  const asio::const_buffer buffer = asio::buffer(writing_);
  tls_ ? asio::async_write(tls_->stream, buffer, std::move(done)) : asio::async_write(*tcp_, buffer, std::move(done));
}

}  // namespace gpugate::kube
