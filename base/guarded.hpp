#pragma once

#include <concepts>
#include <coroutine>
#include <mutex>
#include <ranges>
#include <shared_mutex>

namespace gpugate {

template <class Result>
concept Coroutine = requires { typename std::coroutine_traits<Result>::promise_type; };

/// A type says so of itself, with `using Borrows = void`. A container of such is one too.
template <class Result>
concept Borrowing = requires { typename Result::Borrows; } || requires { typename Result::value_type::Borrows; };

/// What may be taken out from under a lock: a value. A reference, a pointer, a view, a struct of references or a
/// coroutine could all reach the guarded object after the lock has gone.
template <class Result>
concept Detached =
    std::is_void_v<Result> || (std::movable<Result> && !std::is_pointer_v<Result> &&
                               !std::ranges::borrowed_range<Result> && !Borrowing<Result> && !Coroutine<Result>);

/// An object that can be reached only inside a function that holds its lock. Such a function cannot `co_await`, and
/// must not lock the same object again.
template <class Object>
class Guarded {
 public:
  template <class... Arguments>
  explicit Guarded(std::in_place_t /*tag*/, Arguments&&... arguments)
      : object_(std::forward<Arguments>(arguments)...) {}

  template <class Reader>
    requires Detached<std::invoke_result_t<Reader, const Object&>>
  auto read(Reader reader) const {
    const auto lock = wait_in_line<std::shared_lock<std::shared_mutex>>();
    return reader(object_);
  }

  template <class Writer>
    requires Detached<std::invoke_result_t<Writer, Object&>>
  auto write(Writer writer) {
    const auto lock = wait_in_line<std::unique_lock<std::shared_mutex>>();
    return writer(object_);
  }

 private:
  /// By itself a shared mutex lets new readers pass a waiting writer, for ever. Whoever waits for it holds the
  /// turnstile, so that nobody can.
  template <class Lock>
  [[nodiscard]] Lock wait_in_line() const {
    const std::scoped_lock first_in_line(turnstile_);
    return Lock(mutex_);
  }

  mutable std::mutex turnstile_;
  mutable std::shared_mutex mutex_;
  Object object_;
};

}  // namespace gpugate
