#pragma once

#include <boost/asio/ip/tcp.hpp>

#include "kube/async.hpp"

namespace gpugate::server {

/// Closes a socket when its time is up. Every request moves the deadline, so that must be cheap: the timer is left
/// running, and on waking it looks at whether the deadline is now a later one.
class Deadline {
 public:
  explicit Deadline(asio::ip::tcp::socket& socket);

  void set(SteadyClock::duration from_now);
  void lift();
  [[nodiscard]] bool passed() const;

 private:
  class Alarm;
  std::shared_ptr<Alarm> alarm_;  // the timer's handler may outlive us, and holds it weakly
};

}  // namespace gpugate::server
