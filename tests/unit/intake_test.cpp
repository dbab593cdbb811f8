#include "webhook/server/intake.hpp"

#include <fmt/format.h>

#include "catch.hpp"

namespace gpugate::server {
namespace {

std::string post(const std::string& body, std::string_view headers = "") {
  return fmt::format("POST /validate?timeout=1s HTTP/1.1\r\nContent-Length: {}\r\n{}\r\n{}", body.size(), headers,
                     body);
}

struct Connection {
  Limits limits;
  std::atomic<std::size_t> buffered = 0;
  Intake intake{limits, buffered};

  /// Delivers up to `piece` bytes at a time, until a request is whole or the wire is empty.
  void read(std::string_view& wire, std::size_t piece) {
    REQUIRE_FALSE(intake.parse());
    while (!intake.is_done() && !wire.empty()) {
      const auto size = boost::asio::buffer_copy(intake.room(), boost::asio::buffer(wire.substr(0, piece)));
      REQUIRE(size > 0);
      wire.remove_prefix(size);
      intake.received(size);
      REQUIRE_FALSE(intake.parse());
    }
  }
};

}  // namespace

TEST_CASE_METHOD(Connection, "requests in a row keep their own bodies, however the bytes arrive") {
  const std::size_t piece = GENERATE(7U, 4096U, 1U << 20U);
  std::vector<std::string> bodies;
  std::string sent;
  for (const std::size_t size : {5U, 0U, 32767U, 32768U, 32769U, 1U}) {
    bodies.emplace_back(size, static_cast<char>('a' + bodies.size()));
    sent += post(bodies.back());
  }
  sent +=
      "POST /validate?timeout=1s HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nin\r\n7\r\n pieces\r\n0\r\n\r\n";
  bodies.emplace_back("in pieces");

  std::string_view wire = sent;
  for (const auto& body : bodies) {
    read(wire, piece);
    REQUIRE(intake.is_done());
    const auto request = intake.request();
    CHECK(request.path == "/validate");
    CHECK(request.query == "timeout=1s");
    CHECK(request.body == body);
    CHECK(buffered == (body.size() > 32768 ? body.size() : 0));
    CHECK(intake.finish().keep_alive);
    CHECK(buffered == 0);
  }
  CHECK_FALSE(intake.has_input());
}

TEST_CASE_METHOD(Connection, "a request's header says how it is to be answered") {
  const auto sent = post("{}", "Expect: 100-continue\r\nConnection: close\r\n");
  auto wire = std::string_view(sent).substr(0, sent.size() - 2);
  read(wire, sent.size());
  CHECK_FALSE(intake.is_done());
  CHECK(intake.expects_continue());
  wire = "{}";
  read(wire, 2);
  CHECK(intake.request().body == "{}");
  CHECK_FALSE(intake.finish().keep_alive);
}

}  // namespace gpugate::server
