#include "kube/client.hpp"

#include <fmt/format.h>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>

#include "base/json/parse.hpp"
#include "base/text.hpp"
#include "kube/dialer.hpp"

namespace gpugate::kube {
namespace {

namespace beast = boost::beast;
namespace http = beast::http;
using asio::use_awaitable;
using std::chrono::seconds;

constexpr std::size_t read_size = std::size_t{64} << 10U;
constexpr std::size_t most_idle_connections = 8;
constexpr seconds longest_idle(60);
constexpr seconds connect_timeout(10);

struct Connection {
  explicit Connection(const Executor& executor) : tcp(executor) { buffer.reserve(read_size); }

  beast::tcp_stream tcp;
  Stream stream{tcp};
  beast::flat_buffer buffer;
  SteadyClock::time_point idle_since;
};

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
      bool reused = false;
      bool answered = false;
      try {
        co_await refresh_credentials();
        const auto refreshes = refreshes_;
        auto connection = take_idle();
        reused = connection != nullptr;
        if (!reused) {
          connection = std::make_unique<Connection>(executor_);
          const auto dialer = dialer_;
          co_await dialer->connect(connection->stream,
                                   std::min<SteadyClock::duration>(connect_timeout, request.timeout));
        }
        response = co_await exchange(connection, request, on_line, answered);
        if (response.status != 401) break;
        if (refreshes == refreshes_) fresh_until_ = {};
        idle_.clear();
      } catch (const std::runtime_error& error) {
        const auto* io = dynamic_cast<const boost::system::system_error*>(&error);
        response = {};
        response.too_large = io != nullptr && io->code() == http::error::body_limit;
        response.body = fmt::format("{}: {}", access_.server.authority(), cause_of(error));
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

  /// A plugin can be slow, and can ask its user, so requests that come together share one run of it.
  Task<> refresh_credentials() {
    if (SteadyClock::now() < fresh_until_) co_return;
    if (std::exchange(is_refreshing_, true)) {
      while (is_refreshing_) co_await pause(std::chrono::milliseconds(2));
    } else {
      try {
        auto fresh = co_await asio::co_spawn(blocking_, fetch(&access_), use_awaitable);
        if (!dialer_ || fresh.cert_pem != credentials_.cert_pem) {
          dialer_ = std::make_shared<Dialer>(access_, fresh);
          idle_.clear();
        }
        fresh_until_ = SteadyClock::now() + fresh.life;
        credentials_ = std::move(fresh);
        failure_.clear();
      } catch (const std::runtime_error& error) {
        failure_ = error.what();
      }
      ++refreshes_;
      is_refreshing_ = false;
    }
    if (!failure_.empty()) throw std::runtime_error(failure_);
  }

  [[nodiscard]] http::request<http::string_body> to_message(const Request& request) const {
    http::request<http::string_body> message;
    message.method_string(request.method);
    message.target(access_.server.path + request.path);
    message.set(http::field::host, access_.server.authority());
    message.set(http::field::user_agent, "gpugate");
    message.set(http::field::accept, "application/json");
    if (!credentials_.authorization.empty()) message.set(http::field::authorization, credentials_.authorization);
    for (const auto& [header, value] : access_.impersonation) message.insert(header, value);
    if (!request.body.empty()) message.set(http::field::content_type, request.content_type);
    message.body() = request.body;
    message.prepare_payload();
    return message;
  }

  Task<Response> exchange(std::unique_ptr<Connection>& connection, const Request& request, const LineHandler* on_line,
                          bool& answered) {
    auto& stream = connection->stream;
    auto sent = to_message(request);
    stream.tcp().expires_after(request.timeout);
    co_await http::async_write(stream, sent, use_awaitable);

    http::response_parser<http::string_body> parser;
    parser.header_limit(read_size);
    parser.body_limit(on_line != nullptr ? std::numeric_limits<std::uint64_t>::max() : request.largest_answer);
    auto& message = parser.get();
    bool wanted = true;
    while (wanted && !parser.is_done()) {
      const auto had = message.body().size();
      if (had > request.largest_answer) throw boost::system::system_error(http::error::body_limit);
      stream.tcp().expires_after(request.timeout);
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
  Credentials credentials_{};
  SteadyClock::time_point fresh_until_;
  bool is_refreshing_ = false;
  std::uint64_t refreshes_ = 0;
  std::string failure_;  // of the last refresh
  std::shared_ptr<Dialer> dialer_;
  std::vector<std::unique_ptr<Connection>> idle_;
  asio::thread_pool blocking_{1};
};

Client::Client(const Executor& executor, Access access, std::optional<Patience> patience)
    : transport_(std::make_unique<Transport>(executor, std::move(access))), patience_(patience) {}
Client::~Client() = default;

Task<Response> Client::send(const Request& request, const LineHandler* on_line) {
  if (!patience_ || on_line != nullptr) return transport_->send(request, on_line);
  auto patient = request;
  patient.timeout = patience_->timeout;
  return send_patiently(std::move(patient));
}

Task<Response> Client::send_patiently(Request request) {
  for (int retries = 0;; ++retries) {
    auto response = co_await transport_->send(request, nullptr);
    if (response.status != 429 || retries == most_retries) co_return response;
    co_await pause(std::max(response.retry_after, seconds(1)));
  }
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
