#pragma once

#include <boost/asio/any_io_executor.hpp>
#include <boost/asio/awaitable.hpp>
#include <chrono>
#include <memory>

namespace gpugate {

namespace asio = boost::asio;

/// GCC 12 mishandles braced temporaries and lambdas inside a co_await expression: give them a name first.
template <class Result = void>
using Task = asio::awaitable<Result>;
using Executor = asio::any_io_executor;
using SteadyClock = std::chrono::steady_clock;

/// Runs a task that nobody waits for. An exception that escapes it leaves the executor's run().
void spawn(const Executor& executor, Task<> task);

Task<> pause(SteadyClock::duration time);

/// A random time from half of `time` to all of it, so that replicas do not act in step.
SteadyClock::duration jittered(SteadyClock::duration time);

/// A flag that one task waits for and another, on the same thread, raises.
class Signal {
 public:
  explicit Signal(const Executor& executor);
  Signal(const Signal&) = delete;
  Signal& operator=(const Signal&) = delete;
  Signal(Signal&&) = delete;
  Signal& operator=(Signal&&) = delete;
  ~Signal();

  void raise();
  /// Returns once it is raised or at the deadline, and lowers it.
  Task<> wait_until(SteadyClock::time_point deadline);

 private:
  struct Timer;
  std::unique_ptr<Timer> timer_;
  bool raised_ = false;
};

}  // namespace gpugate
