#include "webhook/server/link.hpp"

#include <openssl/ssl.h>

#include <boost/asio/io_context.hpp>

#include "catch.hpp"
#include "certs/renewal.hpp"
#include "certs/serving_context.hpp"

namespace gpugate::server {
namespace {

using asio::ip::tcp;

Task<> read_once(Link& link, std::string& text) {
  if (!(co_await link.shake_hands()).empty()) co_return;
  std::array<char, 16> room{};
  text.assign(room.data(), co_await link.read(asio::buffer(room)));
}

Task<> write_once(Link& link, std::string_view text, bool& done) { done = co_await link.write(text); }

/// A link that has shaken hands with a client on loopback, and waits for its first bytes.
struct Linked {
  certs::ServingContext tls;
  asio::io_context io;
  tcp::socket near{io};
  tcp::socket far{io};
  std::unique_ptr<Link> link;
  std::unique_ptr<SSL_CTX, void (*)(SSL_CTX*)> context{SSL_CTX_new(TLS_client_method()), SSL_CTX_free};
  std::unique_ptr<SSL, void (*)(SSL*)> client{SSL_new(context.get()), SSL_free};
  std::string text;

  Linked() {
    tls.serve(certs::renewed({}, {{"localhost"}}, false, certs::Time(std::chrono::days(20000))).serving);
    tcp::acceptor acceptor(io, {asio::ip::address_v4::loopback(), 0});
    near.connect(acceptor.local_endpoint());
    near.set_option(tcp::no_delay(true));
    near.non_blocking(true);
    acceptor.accept(far);
    link = std::make_unique<Link>(far, tls.new_session());
    spawn(io.get_executor(), read_once(*link, text));
    SSL_set_fd(client.get(), near.native_handle());
    while (SSL_connect(client.get()) != 1) REQUIRE(io.run_one_for(std::chrono::seconds(10)) == 1);
    io.poll();
  }
};

}  // namespace

TEST_CASE_METHOD(Linked, "an answer that the socket cannot hold is sent whole as the client reads") {
  far.set_option(tcp::socket::send_buffer_size(64 << 10));
  std::string answer;
  for (int i = 0; i < 500'000; ++i) answer += std::to_string(i);
  bool done = false;
  spawn(io.get_executor(), write_once(*link, answer, done));
  io.poll();
  CHECK_FALSE(done);

  std::string received;
  std::array<char, 16384> room{};
  const auto deadline = SteadyClock::now() + std::chrono::seconds(30);
  while (received.size() < answer.size() && SteadyClock::now() < deadline) {
    std::size_t size = 0;
    if (SSL_read_ex(client.get(), room.data(), room.size(), &size) == 1) received.append(room.data(), size);
    io.poll();
  }
  CHECK(done);
  CHECK((received == answer));
}

TEST_CASE_METHOD(Linked, "a flood of key updates is read a buffer at a time, so that others get their turn") {
  // 54 KB, which is more than three of OpenSSL's buffers.
  BIO* flood = BIO_new(BIO_s_mem());
  SSL_set0_wbio(client.get(), flood);
  for (int i = 0; i < 2000; ++i) {
    SSL_key_update(client.get(), SSL_KEY_UPDATE_NOT_REQUESTED);
    SSL_do_handshake(client.get());
  }
  REQUIRE(SSL_write(client.get(), "data", 4) == 4);
  std::string bytes(BIO_ctrl_pending(flood), '\0');
  BIO_read(flood, bytes.data(), static_cast<int>(bytes.size()));
  REQUIRE(near.send(asio::buffer(bytes)) == bytes.size());

  int turns = 0;
  while (text.empty() && io.run_one_for(std::chrono::seconds(10)) == 1) ++turns;
  CHECK(text == "data");
  CHECK(turns > 3);
}

}  // namespace gpugate::server
