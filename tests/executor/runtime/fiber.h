#pragma once

#include <csetjmp>
#include <cstddef>

namespace executor {

/// A stack, and a function on it that can pause.
class Fiber {
 public:
  /// `body` must never return.
  explicit Fiber(void (*body)());
  Fiber(const Fiber&) = delete;
  ~Fiber();

  /// Runs it until it calls `pause`.
  void resume();
  void pause();
  bool holds(const void* address) const;

 private:
  void (*body_)();
  std::byte* stack_;
  bool has_started_ = false;
  std::jmp_buf inside_;
};

}  // namespace executor
