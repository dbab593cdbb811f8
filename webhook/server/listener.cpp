#include "webhook/server/listener.hpp"

#include <fmt/format.h>

#include <boost/asio/as_tuple.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ip/v6_only.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <list>
#include <thread>

#include "base/text.hpp"

namespace gpugate::server {
namespace {

namespace beast = boost::beast;
namespace http = beast::http;
using asio::ip::tcp;
using ErrorCode = boost::system::error_code;
using Parser = http::request_parser<http::string_body>;

constexpr auto awaiting = asio::as_tuple(asio::use_awaitable);
constexpr std::size_t read_size = std::size_t{16} << 10U;

/// A share of a counter that is given back when it goes out of scope.
class Lease {
 public:
  explicit Lease(std::atomic<std::size_t>& total) : total_(&total) {}
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  Lease(Lease&& other) noexcept : total_(other.total_), held_(std::exchange(other.held_, 0)) {}
  Lease& operator=(Lease&&) = delete;
  ~Lease() {
    if (held_ > 0) *total_ -= held_;
  }

  /// Returns false, and takes no more, if the total would pass `limit`.
  bool grow_to(std::size_t size, std::size_t limit = std::numeric_limits<std::size_t>::max()) {
    if (size <= held_) return true;
    const auto more = size - held_;
    for (auto total = total_->load(); total + more <= limit;) {
      if (!total_->compare_exchange_weak(total, total + more)) continue;
      held_ = size;
      return true;
    }
    return false;
  }

 private:
  std::atomic<std::size_t>* total_;
  std::size_t held_ = 0;
};

/// Head and body in one buffer, so that they leave as one TLS record.
void serialize(const HttpResponse& response, bool keep_alive, bool head_only, std::string& wire) {
  const auto reason = http::obsolete_reason(http::int_to_status(static_cast<unsigned>(response.status)));
  wire.clear();
  fmt::format_to(std::back_inserter(wire), "HTTP/1.1 {} {}\r\nContent-Type: {}\r\nContent-Length: {}\r\n",
                 response.status, std::string_view(reason), response.content_type, response.body.size());
  if (!response.allow.empty()) wire.append("Allow: ").append(response.allow).append("\r\n");
  wire += keep_alive ? "\r\n" : "Connection: close\r\n\r\n";
  if (!head_only) wire += response.body;
}

HttpRequest view_of(const Parser::value_type& message) {
  const std::string_view target = message.target();
  const auto mark = std::min(target.find('?'), target.size());
  return {message.method_string(), target.substr(0, mark), target.substr(std::min(mark + 1, target.size())),
          message[http::field::content_type], message.body()};
}

tcp::acceptor open_acceptor(asio::io_context& io, const std::string& address) {
  const auto colon = address.rfind(':');
  const auto port = parse_digits(colon == std::string::npos ? "" : address.substr(colon + 1));
  if (!port || *port > std::numeric_limits<std::uint16_t>::max()) {
    throw std::runtime_error(fmt::format("cannot listen on \"{}\": expected HOST:PORT", address));
  }
  auto host = address.substr(0, colon);
  if (host.starts_with('[')) host = host.substr(1, host.size() - 2);
  tcp::acceptor acceptor(io);
  try {
    ErrorCode no_ipv6;
    if (host.empty()) static_cast<void>(acceptor.open(tcp::v6(), no_ipv6));
    if (host.empty()) host = no_ipv6 ? "0.0.0.0" : "::";
    const tcp::endpoint endpoint = *tcp::resolver(io).resolve(host, std::to_string(*port)).begin();
    if (!acceptor.is_open()) acceptor.open(endpoint.protocol());
    if (host == "::") acceptor.set_option(asio::ip::v6_only(false));
    acceptor.set_option(tcp::acceptor::reuse_address(true));
    acceptor.bind(endpoint);
    acceptor.listen();
  } catch (const boost::system::system_error& error) {
    throw std::runtime_error(fmt::format("cannot listen on {}: {}", address, error.code().message()));
  }
  return acceptor;
}

}  // namespace

class Listener::Engine {
 public:
  Engine(Options options, Handler handler)
      : options_(std::move(options)),
        handler_(std::move(handler)),
        workers_(options_.threads),
        acceptor_(open_acceptor(workers_.front().io, options_.address)) {
    const auto local = acceptor_.local_endpoint();
    address_ = fmt::format(fmt::runtime(local.address().is_v6() ? "[{}]:{}" : "{}:{}"), local.address().to_string(),
                           local.port());
    spawn(acceptor_.get_executor(), accept());
    for (auto& worker : workers_) worker.thread = std::thread([&worker] { worker.io.run(); });
  }
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  Engine(Engine&&) = delete;
  Engine& operator=(Engine&&) = delete;
  ~Engine() { stop(); }

  void stop() {
    for (auto& worker : workers_) worker.io.stop();
    for (auto& worker : workers_) {
      if (worker.thread.joinable()) worker.thread.join();
    }
  }

  [[nodiscard]] const std::string& address() const { return address_; }
  std::atomic<std::uint64_t>& rejected(Rejection cause) { return rejected_.at(static_cast<std::size_t>(cause)); }
  void wind_down() { winding_down_ = true; }

  Task<> drain(std::chrono::milliseconds patience) {
    wind_down();
    asio::post(acceptor_.get_executor(), [this] { acceptor_.close(); });
    const auto deadline = SteadyClock::now() + patience;
    // An open connection that was just accepted is about to carry a request.
    const auto is_busy = [this] {
      return busy_ > 0 || (connections_ > 0 && SteadyClock::now() - last_accept_.load() < std::chrono::seconds(1));
    };
    do {
      co_await pause(std::chrono::milliseconds(20));
    } while (is_busy() && SteadyClock::now() < deadline);
  }

 private:
  struct Worker {
    asio::io_context io{1};
    asio::executor_work_guard<asio::io_context::executor_type> work = asio::make_work_guard(io);
    std::thread thread;
  };

  Task<> accept() {
    for (auto worker = workers_.begin(); acceptor_.is_open();) {
      const Executor executor = worker->io.get_executor();
      auto [error, socket] = co_await acceptor_.async_accept(executor, awaiting);
      Lease seat(connections_);
      if (error) {
        // Out of descriptors, most likely. Spinning would not help.
        co_await pause(std::chrono::milliseconds(20));
      } else if (!seat.grow_to(1, options_.limits.connections)) {
        ++rejected(Rejection::connections);
      } else {
        last_accept_ = SteadyClock::now();
        spawn(executor, serve(std::move(socket), std::move(seat)));
        if (++worker == workers_.end()) worker = workers_.begin();
      }
    }
  }

  Task<> serve(tcp::socket socket, [[maybe_unused]] Lease seat) {
    try {
      socket.set_option(tcp::no_delay(true));
      if (options_.tls == nullptr) {
        beast::tcp_stream stream(std::move(socket));
        co_await converse(stream);
      } else if (SSL* session = options_.tls->new_session()) {
        asio::ssl::stream<beast::tcp_stream> stream(std::move(socket), session);
        stream.next_layer().expires_after(options_.limits.request_time);
        const auto [error] = co_await stream.async_handshake(asio::ssl::stream_base::server, awaiting);
        if (error) {
          ++rejected(error == beast::error::timeout ? Rejection::timeout : Rejection::handshake);
          options_.log.debug("handshake failed", {{"error", error.message()}});
          co_return;
        }
        co_await converse(stream);
      }
    } catch (const std::exception& error) {
      options_.log.warn("connection dropped", {{"error", error.what()}});
    }
  }

  template <class Stream>
  Task<> converse(Stream& stream) {
    auto& timer = beast::get_lowest_layer(stream);
    // Bounded, since the parser puts no limit on a chunk's header or on trailers.
    beast::flat_buffer buffer(2 * read_size);
    std::string wire;
    for (bool keep_alive = true; keep_alive;) {
      if (buffer.size() == 0) {
        // Even before the first request: the API server dials spare connections, and keeps them in its pool.
        timer.expires_after(options_.limits.idle_time);
        const auto [error, size] = co_await stream.async_read_some(buffer.prepare(read_size), awaiting);
        if (error) co_return;
        buffer.commit(size);
      }
      Lease busy(busy_);
      busy.grow_to(1);
      timer.expires_after(options_.limits.request_time);
      std::optional<HttpResponse> refusal;
      {
        Parser parser;
        Lease body_bytes(buffered_);
        refusal = co_await read_request(stream, buffer, parser, body_bytes);
        if (!refusal) {
          const auto request = view_of(parser.get());
          const auto response = co_await handler_(request);
          keep_alive = parser.keep_alive() && !winding_down_;
          serialize(response, keep_alive, request.method == "HEAD", wire);
        }
      }
      if (refusal) serialize(*refusal, keep_alive = false, false, wire);
      timer.expires_after(options_.limits.request_time);
      const auto [error, size] = co_await asio::async_write(stream, asio::buffer(wire), awaiting);
      if (error) co_return;
      if (refusal) co_await discard_input(timer, buffer);
    }
  }

  /// Returns the answer to a request that will not be read to its end.
  template <class Stream>
  Task<std::optional<HttpResponse>> read_request(Stream& stream, beast::flat_buffer& buffer, Parser& parser,
                                                 Lease& body_bytes) {
    const auto& limits = options_.limits;
    parser.body_limit(limits.body_bytes);
    bool may_continue = true;
    while (!parser.is_done()) {
      const auto [error, size] = co_await http::async_read_some(stream, buffer, parser, awaiting);
      if (error) co_return refuse(error);
      const auto body_size = parser.content_length().value_or(parser.get().body().capacity());
      if (body_size > limits.small_body_bytes && !body_bytes.grow_to(body_size, limits.buffered_bytes)) {
        co_return refuse(Rejection::overloaded, 503, "too many large requests at once; please retry");
      }
      if (std::exchange(may_continue, false) && beast::iequals(parser.get()[http::field::expect], "100-continue")) {
        constexpr std::string_view go_on = "HTTP/1.1 100 Continue\r\n\r\n";
        co_await asio::async_write(stream, asio::buffer(go_on), awaiting);
      }
    }
    co_return std::nullopt;
  }

  /// Closing with input unread would reset the connection, and the client might never see the answer.
  static Task<> discard_input(beast::tcp_stream& stream, beast::flat_buffer& buffer) {
    buffer.clear();
    ErrorCode error;
    static_cast<void>(stream.socket().shutdown(tcp::socket::shutdown_send, error));
    stream.expires_after(std::chrono::seconds(1));
    while (!error) error = std::get<0>(co_await stream.async_read_some(buffer.prepare(read_size), awaiting));
  }

  HttpResponse refuse(Rejection cause, int status, const std::string& why) {
    ++rejected(cause);
    return {status, why + "\n"};
  }

  HttpResponse refuse(const ErrorCode& error) {
    if (error == beast::error::timeout) return refuse(Rejection::timeout, 408, "the request took too long to arrive");
    if (error == http::error::header_limit) return refuse(Rejection::too_large, 431, "the header is larger than 8 KiB");
    if (error != http::error::body_limit)
      return refuse(Rejection::malformed, 400, "bad HTTP request: " + error.message());
    return refuse(Rejection::too_large, 413,
                  fmt::format("the body is larger than {} MiB", options_.limits.body_bytes >> 20U));
  }

  Options options_;
  Handler handler_;
  std::string address_;
  std::atomic<bool> winding_down_ = false;
  std::atomic<SteadyClock::time_point> last_accept_{SteadyClock::time_point()};
  std::atomic<std::size_t> connections_ = 0;
  std::atomic<std::size_t> busy_ = 0;
  std::atomic<std::size_t> buffered_ = 0;
  std::array<std::atomic<std::uint64_t>, rejection_names.size()> rejected_{};
  // Last, since the coroutines that die with them give leases back to the counters above.
  std::list<Worker> workers_;
  tcp::acceptor acceptor_;
};

Listener::Listener(Options options, Handler handler)
    : engine_(std::make_unique<Engine>(std::move(options), std::move(handler))) {}
Listener::~Listener() = default;

const std::string& Listener::address() const { return engine_->address(); }
std::uint64_t Listener::rejected(Rejection cause) const { return engine_->rejected(cause); }
void Listener::stop() { engine_->stop(); }
void Listener::wind_down() { engine_->wind_down(); }
Task<> Listener::drain(std::chrono::milliseconds patience) { return engine_->drain(patience); }

}  // namespace gpugate::server
