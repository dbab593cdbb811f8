#include "webhook/server/deadline.hpp"

#include <boost/asio/steady_timer.hpp>

namespace gpugate::server {

class Deadline::Alarm : public std::enable_shared_from_this<Alarm> {
 public:
  static constexpr auto never = SteadyClock::time_point::max();

  explicit Alarm(asio::ip::tcp::socket& socket) : socket_(&socket), timer_(socket.get_executor()) {}

  void move_to(SteadyClock::time_point due) {
    due_ = due;
    if (due_ >= wakes_) return;
    timer_.expires_at(wakes_ = due_);
    timer_.async_wait([weak = weak_from_this()](const boost::system::error_code& cancelled) {
      if (const auto self = weak.lock(); self && !cancelled) self->wake();
    });
  }

  [[nodiscard]] bool has_rung() const { return has_rung_; }

 private:
  void wake() {
    wakes_ = never;
    if (SteadyClock::now() < due_) {
      move_to(due_);
      return;
    }
    has_rung_ = true;
    boost::system::error_code ignored;
    static_cast<void>(socket_->close(ignored));
  }

  asio::ip::tcp::socket* socket_;
  asio::steady_timer timer_;
  SteadyClock::time_point due_ = never;
  SteadyClock::time_point wakes_ = never;
  bool has_rung_ = false;
};

Deadline::Deadline(asio::ip::tcp::socket& socket) : alarm_(std::make_shared<Alarm>(socket)) {}

void Deadline::set(SteadyClock::duration from_now) { alarm_->move_to(SteadyClock::now() + from_now); }
void Deadline::lift() { alarm_->move_to(Alarm::never); }
bool Deadline::passed() const { return alarm_->has_rung(); }

}  // namespace gpugate::server
