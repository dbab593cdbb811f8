#include "webhook/server/listener.hpp"

#include <fmt/format.h>

#include <boost/asio/as_tuple.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ip/v6_only.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/beast/http/status.hpp>
#include <list>
#include <thread>

#include "base/text.hpp"
#include "webhook/server/deadline.hpp"
#include "webhook/server/intake.hpp"
#include "webhook/server/link.hpp"

namespace gpugate::server {
namespace {

namespace http = boost::beast::http;
using asio::ip::tcp;
using ErrorCode = boost::system::error_code;

constexpr auto awaiting = asio::as_tuple(asio::use_awaitable);

/// Head and body in one buffer, so that they leave as one TLS record.
void serialize(const HttpResponse& response, Manner manner, std::string& wire) {
  const auto reason = http::obsolete_reason(http::int_to_status(static_cast<unsigned>(response.status)));
  wire.assign("HTTP/1.1 ").append(std::to_string(response.status)).append(" ").append(reason);
  wire.append("\r\nContent-Type: ").append(response.content_type);
  wire.append("\r\nContent-Length: ").append(std::to_string(response.body.size())).append("\r\n");
  if (!response.allow.empty()) wire.append("Allow: ").append(response.allow).append("\r\n");
  wire += manner.keep_alive ? "\r\n" : "Connection: close\r\n\r\n";
  if (!manner.head_only) wire += response.body;
}

/// Lets the other connections catch up. Under load, all then decrypt, all judge and all send in turn, and each step
/// finds its code still in the processor's cache.
Task<> give_way() { return asio::post(asio::use_awaitable); }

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

  Task<> drain(std::chrono::milliseconds timeout) {
    wind_down();
    asio::post(acceptor_.get_executor(), [this] { acceptor_.close(); });
    const auto deadline = SteadyClock::now() + timeout;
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
      Lease candidate(connections_);
      if (error) {
        // Out of descriptors, most likely. Spinning would not help.
        co_await pause(std::chrono::milliseconds(20));
      } else if (!candidate.grow_to(1, options_.limits.connections)) {
        ++rejected(Rejection::connections);
      } else {
        last_accept_ = SteadyClock::now();
        spawn(executor, serve(std::move(socket), std::move(candidate)));
        if (++worker == workers_.end()) worker = workers_.begin();
      }
    }
  }

  Task<> serve(tcp::socket socket, [[maybe_unused]] Lease candidate) {
    try {
      socket.set_option(tcp::no_delay(true));
      Deadline deadline(socket);
      SSL* session = options_.tls != nullptr ? options_.tls->new_session() : nullptr;
      if (options_.tls != nullptr && session == nullptr) co_return;
      Link link(socket, session);
      deadline.set(options_.limits.request_time);
      if (const auto cause = co_await link.shake_hands(); !cause.empty()) {
        ++rejected(deadline.passed() ? Rejection::timeout : Rejection::handshake);
        options_.log.debug("handshake failed", {{"error", deadline.passed() ? "it took too long" : cause}});
        co_return;
      }
      co_await converse(link, socket, deadline);
    } catch (const std::exception& error) {
      options_.log.warn("connection dropped", {{"error", error.what()}});
    }
  }

  Task<> converse(Link& link, tcp::socket& socket, Deadline& deadline) {
    const auto& limits = options_.limits;
    Intake intake(limits, buffered_);
    std::string wire;
    for (Manner manner{.keep_alive = true}; manner.keep_alive;) {
      if (!intake.has_input()) {
        // Even before the first request: the API server dials spare connections, and keeps them in its pool.
        deadline.set(limits.idle_time);
        const auto size = co_await link.read(intake.room());
        if (size == 0) co_return;
        intake.received(size);
      }
      Lease busy(busy_);
      busy.grow_to(1);
      deadline.set(limits.request_time);
      auto flaw = intake.parse();
      if (!flaw && !intake.is_done()) flaw = co_await read_rest(link, deadline, intake);
      deadline.lift();
      co_await give_way();
      auto answer = flaw ? refuse(*flaw) : handler_(intake.request());
      manner = intake.finish();
      if (auto* task = std::get_if<Task<HttpResponse>>(&answer)) answer = co_await std::move(*task);
      co_await give_way();
      manner.keep_alive &= !flaw && !winding_down_;
      serialize(std::get<HttpResponse>(answer), manner, wire);
      deadline.set(limits.request_time);
      if (!co_await link.write(wire)) co_return;
      if (flaw) co_await discard_input(socket, deadline);
    }
  }

  static Task<std::optional<Flaw>> read_rest(Link& link, const Deadline& deadline, Intake& intake) {
    std::optional<Flaw> flaw;
    for (bool may_continue = true; !flaw && !intake.is_done();) {
      if (intake.expects_continue() && std::exchange(may_continue, false)) {
        constexpr std::string_view go_on = "HTTP/1.1 100 Continue\r\n\r\n";
        co_await link.write(go_on);
      }
      const auto size = co_await link.read(intake.room());
      if (deadline.passed()) co_return Flaw{Rejection::timeout, 408, "the request took too long to arrive"};
      if (size == 0) co_return Flaw{Rejection::malformed, 400, "bad HTTP request: it was cut short"};
      intake.received(size);
      flaw = intake.parse();
    }
    co_return flaw;
  }

  /// Closing with input unread would reset the connection, and the client might never see the answer.
  static Task<> discard_input(tcp::socket& socket, Deadline& deadline) {
    ErrorCode error;
    static_cast<void>(socket.shutdown(tcp::socket::shutdown_send, error));
    deadline.set(std::chrono::seconds(1));
    std::vector<char> unwanted(Intake::read_size);
    while (!error) error = std::get<0>(co_await socket.async_read_some(asio::buffer(unwanted), awaiting));
  }

  Answer refuse(const Flaw& flaw) {
    ++rejected(flaw.cause);
    return HttpResponse{flaw.status, flaw.why + "\n"};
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
Task<> Listener::drain(std::chrono::milliseconds timeout) { return engine_->drain(timeout); }

}  // namespace gpugate::server
