#include "webhook/server/listener.hpp"

#include <fmt/format.h>

#include <boost/asio/as_tuple.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ip/v6_only.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/url/authority_view.hpp>
#include <list>
#include <thread>

#include "webhook/server/connection.hpp"
#include "webhook/server/permit.hpp"

namespace gpugate::server {
namespace {

using asio::ip::tcp;
using ErrorCode = boost::system::error_code;

tcp::acceptor open_acceptor(asio::io_context& io, const std::string& address) {
  const auto authority = boost::urls::parse_authority(address);
  // A port that is too large reads as 0.
  if (!authority || authority->port().empty() || (authority->port_number() == 0 && authority->port() != "0")) {
    throw std::runtime_error(fmt::format("cannot listen on \"{}\": expected HOST:PORT", address));
  }
  auto host = authority->host_address();
  tcp::acceptor acceptor(io);
  try {
    ErrorCode no_ipv6;
    if (host.empty()) static_cast<void>(acceptor.open(tcp::v6(), no_ipv6));
    if (host.empty()) host = no_ipv6 ? "0.0.0.0" : "::";
    const tcp::endpoint endpoint = *tcp::resolver(io).resolve(host, std::to_string(authority->port_number())).begin();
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
      : context_{std::move(options), std::move(handler)},
        workers_(context_.options.threads),
        acceptor_(open_acceptor(workers_.front().io, context_.options.address)) {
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
  std::atomic<std::uint64_t>& rejected(Rejection cause) { return context_.rejected(cause); }
  void wind_down() { context_.winding_down = true; }

  Task<> drain(std::chrono::milliseconds timeout) {
    wind_down();
    asio::post(acceptor_.get_executor(), [this] { acceptor_.close(); });
    const auto deadline = SteadyClock::now() + timeout;
    // An open connection that was just accepted is about to carry a request.
    const auto is_busy = [this] {
      return context_.requests_in_hand > 0 ||
             (connections_ > 0 && SteadyClock::now() - last_accept_.load() < std::chrono::seconds(1));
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
      auto [error, socket] = co_await acceptor_.async_accept(executor, asio::as_tuple(asio::use_awaitable));
      Permit permit(connections_);
      if (error) {
        // Out of descriptors, most likely. Spinning would not help.
        co_await pause(std::chrono::milliseconds(20));
      } else if (!permit.grow_to(1, context_.options.limits.connections)) {
        ++rejected(Rejection::connections);
      } else {
        last_accept_ = SteadyClock::now();
        spawn(executor, serve(std::move(socket), std::move(permit)));
        if (++worker == workers_.end()) worker = workers_.begin();
      }
    }
  }

  Task<> serve(tcp::socket socket, [[maybe_unused]] Permit permit) {
    try {
      co_await serve_connection(std::move(socket), context_);
    } catch (const std::exception& error) {
      context_.options.log.warn("connection dropped", {{"error", error.what()}});
    }
  }

  ConnectionContext context_;
  std::string address_;
  std::atomic<SteadyClock::time_point> last_accept_{SteadyClock::time_point()};
  std::atomic<std::size_t> connections_ = 0;
  // Last, since the coroutines that die with them give permits back to the counters above.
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
