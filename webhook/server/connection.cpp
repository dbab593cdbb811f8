#include "webhook/server/connection.hpp"

#include <fmt/format.h>

#include <boost/asio/as_tuple.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <boost/beast/ssl/ssl_stream.hpp>
#include <boost/url/parse.hpp>

#include "webhook/server/permit.hpp"

namespace gpugate::server {
namespace {

namespace beast = boost::beast;
namespace http = beast::http;
using Parser = http::request_parser<http::string_body>;
using Message = http::response<http::string_body>;

constexpr auto with_error = asio::as_tuple(asio::use_awaitable);
constexpr std::size_t read_size = std::size_t{16} << 10U;

/// Lets the other connections catch up. Under load, all then decrypt, all judge and all send in turn, and each step
/// finds its code still in the processor's cache.
Task<> give_way() { return asio::post(asio::use_awaitable); }

/// Why a request will not be read to its end.
struct HttpError {
  Rejection cause;
  int status;
  std::string message;
};

HttpError explain(const beast::error_code& error, const Limits& limits) {
  if (error == beast::error::timeout) return {Rejection::timeout, 408, "the request took too long to arrive"};
  if (error == http::error::header_limit) return {Rejection::too_large, 431, "the header is larger than 8 KiB"};
  if (error == http::error::body_limit) {
    return {Rejection::too_large, 413, fmt::format("the body is larger than {} MiB", limits.body_bytes >> 20U)};
  }
  auto cause = error.message();
  if (error == http::error::buffer_overflow) cause = "a chunk's header or trailer is too long";
  if (error == http::error::partial_message || error == asio::ssl::error::stream_truncated) cause = "it was cut short";
  return {Rejection::malformed, 400, "bad HTTP request: " + cause};
}

Answer call(const Handler& handler, const Parser::value_type& message) {
  const auto url = boost::urls::parse_origin_form(message.target());
  if (!url) return HttpResponse{400, "bad HTTP request: the target is not a path\n"};
  HttpRequest request{message.method_string(),
                      std::string_view(url->encoded_path()),
                      {},
                      message[http::field::content_type],
                      message.body()};
  for (const auto& parameter : url->params()) request.query.add(parameter.key, parameter.value);
  return handler(request);
}

Message to_message(HttpResponse response, bool keep_alive, bool head_only) {
  Message message;
  message.result(static_cast<unsigned>(response.status));
  message.set(http::field::content_type, response.content_type);
  if (!response.allow.empty()) message.set(http::field::allow, response.allow);
  message.keep_alive(keep_alive);
  message.content_length(response.body.size());
  if (!head_only) message.body() = std::move(response.body);
  return message;
}

template <class Stream>
class Connection {
 public:
  Connection(Stream& stream, ConnectionContext& context)
      : stream_(&stream), context_(&context), limits_(&context.options.limits), body_bytes_(context.large_body_bytes) {}

  Task<> serve() {
    for (bool keep_alive = true; keep_alive;) {
      if (buffer_.size() == 0) {
        // Even before the first request: the API server dials spare connections, and keeps them in its pool.
        tcp().expires_after(limits_->idle_time);
        const auto [ended, size] = co_await stream_->async_read_some(buffer_.prepare(read_size), with_error);
        if (ended) co_return;
        buffer_.commit(size);
      }
      Permit in_hand(context_->requests_in_hand);
      in_hand.grow_to(1);

      auto parser = std::make_unique<Parser>();
      const auto error = co_await read(*parser);
      co_await give_way();
      auto answer = error ? refuse(*error) : call(context_->handler, parser->get());
      keep_alive = !error && parser->keep_alive();
      const bool head_only = parser->get().method() == http::verb::head;
      parser.reset();
      body_bytes_.give_back();
      if (auto* task = std::get_if<Task<HttpResponse>>(&answer)) answer = co_await std::move(*task);

      co_await give_way();
      keep_alive &= !context_->winding_down;
      auto message = to_message(std::get<HttpResponse>(std::move(answer)), keep_alive, head_only);
      tcp().expires_after(limits_->request_time);
      if (const auto [failed, size] = co_await http::async_write(*stream_, message, with_error); failed) co_return;
      if (error) co_await discard_input();
    }
  }

 private:
  beast::tcp_stream& tcp() { return beast::get_lowest_layer(*stream_); }

  /// A part at a time, so that a large body takes its share of the budget before it is read.
  Task<std::optional<HttpError>> read(Parser& parser) {
    parser.body_limit(limits_->body_bytes);
    parser.eager(true);
    tcp().expires_after(limits_->request_time);
    for (bool may_continue = true; !parser.is_done();) {
      const auto [error, parsed] = co_await http::async_read_some(*stream_, buffer_, parser, with_error);
      if (error) co_return explain(error, *limits_);
      if (!parser.is_header_done()) continue;
      const auto size = parser.content_length().value_or(parser.get().body().capacity());
      if (size > limits_->small_body_bytes && !body_bytes_.grow_to(size, limits_->buffered_bytes)) {
        const HttpError overloaded{Rejection::overloaded, 503, "too many large requests at once; please retry"};
        co_return overloaded;
      }
      if (std::exchange(may_continue, false) && beast::iequals(parser.get()[http::field::expect], "100-continue")) {
        Message go_on;
        go_on.result(http::status::continue_);
        co_await http::async_write(*stream_, go_on, with_error);
      }
    }
    co_return std::nullopt;
  }

  Answer refuse(const HttpError& error) {
    ++context_->rejected(error.cause);
    return HttpResponse{error.status, error.message + "\n"};
  }

  /// Closing with input unread would reset the connection, and the client might never see the answer.
  Task<> discard_input() {
    beast::error_code error;
    static_cast<void>(tcp().socket().shutdown(asio::socket_base::shutdown_send, error));
    tcp().expires_after(std::chrono::seconds(1));
    buffer_.clear();
    while (!error) error = std::get<0>(co_await tcp().async_read_some(buffer_.prepare(read_size), with_error));
  }

  Stream* stream_;
  ConnectionContext* context_;
  const Limits* limits_;
  // Bounded, since the parser puts no limit on a chunk's header or on trailers.
  beast::flat_buffer buffer_{2 * read_size};
  Permit body_bytes_;
};

}  // namespace

Task<> serve_connection(asio::ip::tcp::socket socket, ConnectionContext& context) {
  const auto& options = context.options;
  socket.set_option(asio::ip::tcp::no_delay(true));
  if (options.tls == nullptr) {
    beast::tcp_stream stream(std::move(socket));
    Connection connection(stream, context);
    co_return co_await connection.serve();
  }

  const auto tls = options.tls->current();
  if (!tls) co_return;
  beast::ssl_stream<beast::tcp_stream> stream(std::move(socket), *tls);
  stream.next_layer().expires_after(options.limits.request_time);
  if (const auto [error] = co_await stream.async_handshake(asio::ssl::stream_base::server, with_error); error) {
    const bool timed_out = error == beast::error::timeout;
    ++context.rejected(timed_out ? Rejection::timeout : Rejection::handshake);
    options.log.debug("handshake failed", {{"error", timed_out ? "it took too long" : error.message()}});
    co_return;
  }
  Connection connection(stream, context);
  co_await connection.serve();
}

}  // namespace gpugate::server
