#pragma once

#include <adjoin/checks.h>
#include <adjoin/tape.h>

#include <memory>
#include <string>
#include <utility>

namespace adjoin {

/// A backward sweep that has yet to run, with the caches that it needs.
class Pullback {
 public:
  Pullback() = default;
  explicit Pullback(void (*sweep)(Tape&)) : sweep_(sweep), tape_(std::make_unique<Tape>()) {}

  /// Runs the sweep, and frees its caches.
  void operator()() {
    if (!tape_) throw Error("this pullback is empty: it has run already, or was moved from");
    const std::unique_ptr<Tape> tape = std::move(tape_);
    sweep_(*tape);
  }

  /// Whether the sweep can still run.
  explicit operator bool() const { return tape_ != nullptr; }

  /// Where the forward sweep leaves what the backward one needs.
  Tape& tape() { return *tape_; }

 private:
  void (*sweep_)(Tape&) = nullptr;
  std::unique_ptr<Tape> tape_;
};

/// Throws `Error` unless the vectors in a shadow are where the forward sweep left them.
inline void check_in_place(const char* function, const char* shadow, bool is_in_place) {
  if (is_in_place) return;
  throw Error(std::string(function) + ": '" + shadow +
              "' was resized or replaced between the sweeps; assign to its elements instead");
}

}  // namespace adjoin
