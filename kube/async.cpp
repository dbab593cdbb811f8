#include "kube/async.hpp"

#include <boost/asio/as_tuple.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <random>

namespace gpugate {

void spawn(const Executor& executor, Task<> task) {
  asio::co_spawn(executor, std::move(task), [](const std::exception_ptr& escaped) {
    if (escaped) std::rethrow_exception(escaped);
  });
}

Task<> pause(SteadyClock::duration time) {
  asio::steady_timer timer(co_await asio::this_coro::executor, time);
  co_await timer.async_wait(asio::use_awaitable);
}

SteadyClock::duration jittered(SteadyClock::duration time) {
  std::random_device random;
  return SteadyClock::duration(std::uniform_int_distribution<SteadyClock::rep>(time.count() / 2, time.count())(random));
}

struct Signal::Timer : asio::steady_timer {
  using asio::steady_timer::steady_timer;
};

Signal::Signal(const Executor& executor) : timer_(std::make_unique<Timer>(executor)) {}
Signal::~Signal() = default;

void Signal::raise() {
  raised_ = true;
  timer_->cancel();
}

Task<> Signal::wait_until(SteadyClock::time_point deadline) {
  if (!raised_) {
    timer_->expires_at(deadline);
    co_await timer_->async_wait(asio::as_tuple(asio::use_awaitable));
  }
  raised_ = false;
}

}  // namespace gpugate
