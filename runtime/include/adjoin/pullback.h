#pragma once

#include <adjoin/checks.h>
#include <adjoin/tape.h>

#include <memory>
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

}  // namespace adjoin
