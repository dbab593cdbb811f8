#pragma once

#include <atomic>
#include <boost/asio/ip/tcp.hpp>

#include "webhook/server/listener.hpp"

namespace gpugate::server {

/// What all the connections of one listener share.
struct ConnectionContext {
  Listener::Options options;
  Handler handler;
  std::atomic<bool> winding_down = false;
  std::atomic<std::size_t> requests_in_hand = 0;
  std::atomic<std::size_t> large_body_bytes = 0;
  std::array<std::atomic<std::uint64_t>, rejection_names.size()> rejections{};

  std::atomic<std::uint64_t>& rejected(Rejection cause) { return rejections.at(static_cast<std::size_t>(cause)); }
};

/// Answers one client's requests, within the limits, until either side ends the connection.
Task<> serve_connection(asio::ip::tcp::socket socket, ConnectionContext& context);

}  // namespace gpugate::server
