#include "tests/executor/runtime/grid.h"

#include <cstdio>
#include <cstdlib>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "tests/cuda/emulation/machine.h"
#include "tests/cuda/emulation/runtime.h"
#include "tests/executor/runtime/accesses.h"
#include "tests/executor/runtime/collectives.h"
#include "tests/executor/runtime/fiber.h"
#include "tests/executor/runtime/races.h"

extern "C" {
executor::Registers executor_registers;
alignas(1024) std::byte
    executor_dynamic_shared[executor::highest_shared_limit + 2 * executor::dynamic_shared_margin];
}

namespace executor {
namespace {

struct Thread {
  uint3 index;
  /// Only a thread that has had to wait keeps a fiber; the others run one after another on one.
  Fiber* fiber;
  const Site* waits_at;
};

struct Scheduler {
  const Launch* launch;
  std::size_t block;
  int thread;
  Fiber* fiber;

  Thread threads[max_block_size];
  int ready[max_block_size];
  int ready_count;
  int waiting_count;
} scheduler;

std::vector<std::unique_ptr<Fiber>>& all_fibers() {
  static auto* const all = new std::vector<std::unique_ptr<Fiber>>;
  return *all;
}

std::vector<Fiber*>& idle_fibers() {
  static auto* const idle = new std::vector<Fiber*>;
  return *idle;
}

std::uint64_t seed() {
  const char* text = std::getenv("ADJOIN_EXECUTOR_SEED");
  return text ? std::strtoull(text, nullptr, 10) : 1;
}

uint3 coordinates(std::size_t index, dim3 size) {
  return {static_cast<unsigned>(index % size.x), static_cast<unsigned>(index / size.x % size.y),
          static_cast<unsigned>(index / size.x / size.y)};
}

void set(std::uint32_t (&registers)[3], uint3 value) {
  registers[0] = value.x;
  registers[1] = value.y;
  registers[2] = value.z;
}

void make_ready(int thread) {
  int& place = scheduler.ready[random_below(++scheduler.ready_count)];
  scheduler.ready[scheduler.ready_count - 1] = place;
  place = thread;
}

Thread& next_thread() { return scheduler.threads[scheduler.ready[scheduler.ready_count - 1]]; }

void enter_next_thread() {
  set(executor_registers.tid, next_thread().index);
  scheduler.thread = scheduler.ready[--scheduler.ready_count];
}

[[noreturn]] void start_threads() {
  for (;;) {
    while (scheduler.ready_count > 0 && !next_thread().fiber) {
      enter_next_thread();
      scheduler.launch->kernel.entry(scheduler.launch->arguments);
      leave_collectives(scheduler.thread);
    }
    idle_fibers().push_back(scheduler.fiber);
    scheduler.fiber->pause();
  }
}

void resume_next_thread() {
  if (next_thread().fiber) {
    scheduler.fiber = std::exchange(next_thread().fiber, nullptr);
    enter_next_thread();
  } else if (idle_fibers().empty()) {
    scheduler.fiber = all_fibers().emplace_back(std::make_unique<Fiber>(start_threads)).get();
  } else {
    scheduler.fiber = idle_fibers().back();
    idle_fibers().pop_back();
  }
  scheduler.fiber->resume();
}

[[noreturn]] void report_deadlock(int block_size) {
  std::map<const Site*, std::vector<int>> places;
  for (int thread = 0; thread < block_size; ++thread)
    if (scheduler.threads[thread].fiber)
      places[scheduler.threads[thread].waits_at].push_back(thread);
  std::string problem = "deadlock: each thread waits for one that never arrives";
  for (const auto& [site, threads] : places)
    problem += "\n  " + describe_thread(threads[0], scheduler.block) + " and " +
               std::to_string(threads.size() - 1) + " more wait at " + site->where;
  fail(problem);
}

/// Returns false if a thread has trapped.
bool run_block(const Launch& launch, std::size_t block) {
  const int size = static_cast<int>(volume(launch.block));
  scheduler.block = block;
  set(executor_registers.ctaid, coordinates(block, launch.grid));
  for (const Variable* variable : launch.kernel.shared)
    emulation::poison(variable->begin, variable->bytes);
  emulation::poison(executor_dynamic_shared + dynamic_shared_margin, launch.dynamic_shared_bytes);
  order_start_of_block(block);
  reset_collectives(size);

  scheduler.ready_count = scheduler.waiting_count = 0;
  for (int thread = 0; thread < size; ++thread) make_ready(thread);
  const cudaError_t& error = emulation::sticky_error();
  while (error == cudaSuccess && scheduler.ready_count + scheduler.waiting_count > 0) {
    if (scheduler.ready_count == 0) answer_active_masks();
    if (scheduler.ready_count == 0) report_deadlock(size);
    resume_next_thread();
  }
  return error == cudaSuccess;
}

}  // namespace

void run_grid(const Launch& launch) {
  scheduler.launch = &launch;
  set(executor_registers.ntid, launch.block);
  set(executor_registers.nctaid, launch.grid);
  for (std::size_t thread = 0; thread < volume(launch.block); ++thread)
    scheduler.threads[thread] = {coordinates(thread, launch.block), nullptr, nullptr};
  forget_checked_arrays();
  order_start_of_launch();

  std::vector<std::size_t> blocks(volume(launch.grid));
  for (std::size_t block = 0; block < blocks.size(); ++block) {
    blocks[block] = block;
    std::swap(blocks[block], blocks[random_below(block + 1)]);
  }
  for (const std::size_t block : blocks)
    if (!run_block(launch, block)) break;
  scheduler.launch = nullptr;
}

const Launch& current_launch() { return *scheduler.launch; }

std::size_t current_block() { return scheduler.block; }

int current_thread() { return scheduler.thread; }

bool is_on_own_stack(const void* address) { return scheduler.fiber->holds(address); }

Variable dynamic_shared() {
  return {"dynamic shared memory", executor_dynamic_shared + dynamic_shared_margin,
          scheduler.launch->dynamic_shared_bytes, Space::shared};
}

void wait_at(const Site* site) {
  Thread& thread = scheduler.threads[scheduler.thread];
  thread.fiber = scheduler.fiber;
  thread.waits_at = site;
  ++scheduler.waiting_count;
  scheduler.fiber->pause();
}

void wake(int thread) {
  --scheduler.waiting_count;
  make_ready(thread);
}

void trap(cudaError_t error) {
  emulation::sticky_error() = error;
  for (;;) scheduler.fiber->pause();
}

std::uint32_t random_below(std::uint32_t limit) {
  static std::uint64_t state = seed() * 0x9e3779b97f4a7c15;
  state = state * 6364136223846793005 + 1442695040888963407;  // Knuth's MMIX generator.
  return ((state >> 32) * limit) >> 32;
}

std::string describe_thread(int thread, std::size_t block) {
  const auto text = [](uint3 index) {
    return "(" + std::to_string(index.x) + ", " + std::to_string(index.y) + ", " +
           std::to_string(index.z) + ")";
  };
  return "thread " + text(scheduler.threads[thread].index) + " of block " +
         text(coordinates(block, scheduler.launch->grid));
}

void fail(const std::string& problem) {
  std::fflush(stdout);
  std::fprintf(stderr, "executor: %s\n  in %s, with ADJOIN_EXECUTOR_SEED=%s\n", problem.c_str(),
               scheduler.launch->kernel.name.c_str(), std::to_string(seed()).c_str());
  std::_Exit(EXIT_FAILURE);  // Destructors would run the work that is left in the streams.
}

void fail_at(const Site* site, const std::string& problem) {
  fail(problem + "\n  by " + describe_thread(scheduler.thread, scheduler.block) + " at " +
       site->where);
}

}  // namespace executor
