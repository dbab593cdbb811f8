#include "kube/client.hpp"

#include <fmt/format.h>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <boost/beast/ssl/ssl_stream.hpp>

#include "base/json/parse.hpp"
#include "base/text.hpp"
#include "kube/credentials.hpp"

namespace gpugate::kube {
namespace {

namespace beast = boost::beast;
namespace http = beast::http;
namespace ssl = asio::ssl;
using asio::use_awaitable;
using std::chrono::seconds;

constexpr std::size_t read_size = std::size_t{64} << 10U;
constexpr std::size_t most_idle_connections = 8;
constexpr seconds longest_idle(60);
constexpr seconds connect_timeout(10);
/// The kubelet rotates a token long before it expires.
constexpr seconds credentials_life(60);

struct Connection {
  Connection(const Executor& executor, ssl::context& context) : stream(executor, context) { buffer.reserve(read_size); }

  beast::ssl_stream<beast::tcp_stream> stream;
  beast::flat_buffer buffer;
  SteadyClock::time_point idle_since;
};

ssl::context make_context(const Access& access, const Credentials& credentials) {
  ssl::context context(ssl::context::tls_client);
  SSL_CTX_set_min_proto_version(context.native_handle(), TLS1_2_VERSION);
  context.set_verify_mode(ssl::verify_peer);
  if (access.ca_pem.empty()) {
    context.set_default_verify_paths();
  } else {
    context.add_certificate_authority(asio::buffer(access.ca_pem));
  }
  if (!credentials.cert_pem.empty()) {
    context.use_certificate_chain(asio::buffer(credentials.cert_pem));
    context.use_private_key(asio::buffer(credentials.key_pem), ssl::context::pem);
  }
  return context;
}

void expect_name(SSL* session, std::string name) {
  if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(session), name.c_str()) == 1) return;
  if (SSL_set1_host(session, name.c_str()) != 1) throw std::runtime_error("bad server name");
  SSL_ctrl(session, SSL_CTRL_SET_TLSEXT_HOSTNAME, TLSEXT_NAMETYPE_host_name, name.data());
}

/// Hands over each whole line and keeps the rest, since chunks end anywhere.
bool take_lines(std::string& text, std::size_t unsearched, const Client::LineHandler& on_line) {
  std::size_t start = 0;
  for (auto end = text.find('\n', unsearched); end != std::string::npos; end = text.find('\n', start)) {
    if (end > start && !on_line(std::string_view(text).substr(start, end - start))) return false;
    start = end + 1;
  }
  text.erase(0, start);
  return true;
}

Task<Credentials> fetch(const Access* access) { co_return fetch_credentials(*access); }

}  // namespace

class Client::Transport {
 public:
  Transport(Executor executor, Access access) : executor_(std::move(executor)), access_(std::move(access)) {}

  Task<Response> send(const Request& request, const LineHandler* on_line) {
    Response response;
    // One more try, for a token that has just rotated or a connection that the server closed while it lay idle.
    for (int attempt = 0; attempt < 2; ++attempt) {
      auto connection = take_idle();
      const bool reused = connection != nullptr;
      bool answered = false;
      try {
        co_await refresh_credentials();
        if (!reused) connection = co_await connect();
        response = co_await exchange(connection, request, on_line, answered);
        if (response.status != 401) break;
        fresh_until_ = {};
        idle_.clear();
      } catch (const std::runtime_error& error) {
        const auto* io = dynamic_cast<const boost::system::system_error*>(&error);
        response = {};
        response.too_large = io != nullptr && io->code() == http::error::body_limit;
        response.body =
            fmt::format("{}:{}: {}", access_.host, access_.port, io != nullptr ? io->code().message() : error.what());
        idle_.clear();
        if (!reused || answered || response.too_large || (io != nullptr && io->code() == beast::error::timeout)) break;
      }
    }
    co_return response;
  }

 private:
  std::unique_ptr<Connection> take_idle() {
    std::erase_if(idle_,
                  [](const auto& connection) { return SteadyClock::now() - connection->idle_since > longest_idle; });
    if (idle_.empty()) return nullptr;
    auto connection = std::move(idle_.back());
    idle_.pop_back();
    return connection;
  }

  Task<> refresh_credentials() {
    if (SteadyClock::now() < fresh_until_) co_return;
    // Others go on with the old ones meanwhile.
    if (context_) fresh_until_ = SteadyClock::now() + seconds(1);
    auto fresh = co_await asio::co_spawn(blocking_, fetch(&access_), use_awaitable);
    if (!context_ || fresh.cert_pem != credentials_.cert_pem)
      context_ = std::make_unique<ssl::context>(make_context(access_, fresh));
    credentials_ = std::move(fresh);
    fresh_until_ = SteadyClock::now() + credentials_life;
  }

  Task<std::unique_ptr<Connection>> connect() {
    auto connection = std::make_unique<Connection>(executor_, *context_);
    expect_name(connection->stream.native_handle(), access_.server_name);
    asio::ip::tcp::resolver resolver(executor_);
    const auto addresses = co_await resolver.async_resolve(access_.host, access_.port, use_awaitable);
    auto& tcp = connection->stream.next_layer();
    tcp.expires_after(connect_timeout);
    co_await tcp.async_connect(addresses, use_awaitable);
    tcp.socket().set_option(asio::ip::tcp::no_delay(true));
    co_await connection->stream.async_handshake(ssl::stream_base::client, use_awaitable);
    co_return connection;
  }

  [[nodiscard]] http::request<http::string_body> to_message(const Request& request) const {
    http::request<http::string_body> message;
    message.method_string(request.method);
    message.target(access_.path_prefix + request.path);
    message.set(http::field::host, access_.authority());
    message.set(http::field::user_agent, "gpugate");
    message.set(http::field::accept, "application/json");
    if (!credentials_.token.empty()) message.set(http::field::authorization, "Bearer " + credentials_.token);
    if (!request.body.empty()) message.set(http::field::content_type, request.content_type);
    message.body() = request.body;
    message.prepare_payload();
    return message;
  }

  Task<Response> exchange(std::unique_ptr<Connection>& connection, const Request& request, const LineHandler* on_line,
                          bool& answered) {
    auto& stream = connection->stream;
    auto sent = to_message(request);
    stream.next_layer().expires_after(request.timeout);
    co_await http::async_write(stream, sent, use_awaitable);

    http::response_parser<http::string_body> parser;
    parser.header_limit(read_size);
    parser.body_limit(on_line != nullptr ? std::numeric_limits<std::uint64_t>::max() : request.largest_answer);
    auto& message = parser.get();
    bool wanted = true;
    while (wanted && !parser.is_done()) {
      const auto had = message.body().size();
      if (had > request.largest_answer) throw boost::system::system_error(http::error::body_limit);
      stream.next_layer().expires_after(request.timeout);
      co_await http::async_read_some(stream, connection->buffer, parser, use_awaitable);
      answered = true;
      if (on_line != nullptr && message.result_int() == 200) wanted = take_lines(message.body(), had, *on_line);
    }

    Response response;
    response.status = static_cast<int>(message.result_int());
    response.body = std::move(message.body());
    response.retry_after = std::min(seconds(parse_digits(message[http::field::retry_after]).value_or(0)), seconds(60));
    for (const auto& field : message) {
      if (field.name() == http::field::warning) response.warnings.emplace_back(field.value());
    }
    if (wanted && message.keep_alive() && idle_.size() < most_idle_connections) {
      connection->idle_since = SteadyClock::now();
      idle_.push_back(std::move(connection));
    }
    co_return response;
  }

  Executor executor_;
  Access access_;
  Credentials credentials_;
  SteadyClock::time_point fresh_until_;
  std::unique_ptr<ssl::context> context_;
  std::vector<std::unique_ptr<Connection>> idle_;
  asio::thread_pool blocking_{1};
};

Client::Client(const Executor& executor, Access access)
    : transport_(std::make_unique<Transport>(executor, std::move(access))) {}
Client::~Client() = default;

Task<Response> Client::send(const Request& request, const LineHandler* on_line) {
  return transport_->send(request, on_line);
}

Task<Response> Client::get(std::string path) {
  const Request request{"GET", std::move(path)};
  co_return co_await send(request);
}

std::string Response::error() const {
  if (status == 0) return printable(body);
  // Most errors are a Status, but some, such as a 429, are plain text.
  const auto answer = parse_json(body, {"", {{"message"}}}, {.depth = 32, .kept_values = 8});
  boost::system::error_code ignored;
  const auto* message = answer.value.find_pointer("/message", ignored);
  const bool is_status = message != nullptr && message->is_string();
  return fmt::format("HTTP {}: {}", status, is_status ? printable(message->get_string()) : excerpt(trim(body)));
}

}  // namespace gpugate::kube
