#pragma once

#include <atomic>
#include <limits>
#include <utility>

namespace gpugate::server {

/// A share of a counter that is given back when it goes out of scope.
class Permit {
 public:
  explicit Permit(std::atomic<std::size_t>& total) : total_(&total) {}
  Permit(const Permit&) = delete;
  Permit& operator=(const Permit&) = delete;
  Permit(Permit&& other) noexcept : total_(other.total_), held_(std::exchange(other.held_, 0)) {}
  Permit& operator=(Permit&&) = delete;
  ~Permit() { give_back(); }

  void give_back() {
    if (held_ > 0) *total_ -= std::exchange(held_, 0);
  }

  /// Returns false, and takes no more, if the total would pass `limit`.
  bool grow_to(std::size_t size, std::size_t limit = std::numeric_limits<std::size_t>::max()) {
    if (size <= held_) return true;
    const auto more = size - held_;
    for (auto total = total_->load(); total + more <= limit;) {
      if (!total_->compare_exchange_weak(total, total + more)) continue;
      held_ = size;
      return true;
    }
    return false;
  }

 private:
  std::atomic<std::size_t>* total_;
  std::size_t held_ = 0;
};

}  // namespace gpugate::server
