// `swapcontext` makes a system call each time, so contexts serve only to get onto a new stack.
#include "tests/executor/runtime/fiber.h"

#include <sys/mman.h>
#include <ucontext.h>

#include "tests/cuda/emulation/machine.h"

namespace executor {
namespace {

/// A GPU gives a thread 512 KB of local memory at most.
constexpr std::size_t stack_bytes = 1 << 20, guard_bytes = 1 << 20;

std::jmp_buf outside;

}  // namespace

Fiber::Fiber(void (*body)()) : body_(body) {
  void* memory = mmap(nullptr, guard_bytes + stack_bytes, PROT_NONE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (memory == MAP_FAILED) emulation::crash("there is no room for a thread's stack");
  stack_ = static_cast<std::byte*>(memory) + guard_bytes;
  mprotect(stack_, stack_bytes, PROT_READ | PROT_WRITE);
}

Fiber::~Fiber() { munmap(stack_ - guard_bytes, guard_bytes + stack_bytes); }

void Fiber::resume() {
  if (_setjmp(outside) != 0) return;
  if (has_started_) _longjmp(inside_, 1);
  has_started_ = true;

  static ucontext_t context;
  static std::size_t started = 0;
  getcontext(&context);
  context.uc_stack.ss_sp = stack_;
  // Stacks that all began at one offset in a page would compete for the same lines of the cache.
  context.uc_stack.ss_size = stack_bytes - 320 * (started++ % 64);
  makecontext(&context, body_, 0);
  setcontext(&context);
}

void Fiber::pause() {
  if (_setjmp(inside_) == 0) _longjmp(outside, 1);
}

bool Fiber::holds(const void* address) const {
  return address >= stack_ && address < stack_ + stack_bytes;
}

}  // namespace executor
