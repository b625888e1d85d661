// Checks each problem, then times its primal, both its gradients and its other sweeps.
// scripts/benchmark turns its output into ratios. It takes Google Benchmark's flags, and one of:
//   --check   only check, on small sizes
//   --large   time only the primal and both gradients, at ten times the size
//   --peers   also time Sacado's gradients, where there are any
#include <adjoin/adjoin.h>
#include <benchmark/benchmark.h>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "check.h"
#include "heap.h"
#include "problem.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace benchmarks {
namespace {

/// Adjoin's caches stay in its pool between calls. Let malloc keep freed memory too, so that the
/// other versions do not lose time to page faults that Adjoin is spared.
void keep_freed_memory() {
#ifdef __GLIBC__
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
#endif
}

/// `argument_bytes` is the memory that the caller provides.
void add(const std::string& name, std::size_t argument_bytes, std::function<double()> call) {
  benchmark::RegisterBenchmark(name.c_str(), [=](benchmark::State& state) {
    adjoin::release_memory();  // Or caches left in the pool would go uncounted.
    state.counters["heap_bytes"] = double(peak_heap_bytes(call));  // Also the warm-up.
    state.counters["argument_bytes"] = double(argument_bytes);
    for (auto _ : state) benchmark::DoNotOptimize(call());
  })->Unit(benchmark::kMillisecond);
}

void add_gradient(const Problem& problem, const char* version, const Gradient& gradient) {
  const std::size_t count = problem.parameters.size();
  add(problem.name + "/" + version, problem.input_bytes + count * sizeof(double),
      [&, shadow = std::vector<double>(count)]() mutable {
        std::fill(shadow.begin(), shadow.end(), 0.0);
        return gradient(problem.parameters.data(), shadow.data());
      });
}

/// Times a forward sweep, whose directions and tangent are each a `Shadow`.
template <class Shadow, class Sweep>
void add_forward(const Problem& problem, const char* version, const Sweep& sweep,
                 Shadow direction) {
  const std::size_t count = problem.parameters.size();
  add(problem.name + "/" + version, problem.input_bytes + count * sizeof(Shadow),
      [&, directions = std::vector<Shadow>(count, direction)] {
        Shadow tangent;
        return sweep(problem.parameters.data(), directions.data(), tangent);
      });
}

void add_sweeps(const Problem& problem, const Sweeps& sweeps) {
  const batch::Lanes ones = adjoin::broadcast<batch::width>(1.0);
  add_forward(problem, "forward", sweeps.forward, 1.0);
  add_forward(problem, "batched_forward", sweeps.batched_forward, ones);
  const std::size_t count = problem.parameters.size();
  add(problem.name + "/batched_reverse", problem.input_bytes + count * sizeof(batch::Lanes),
      [&, ones, shadow = std::vector<batch::Lanes>(count)]() mutable {
        std::fill(shadow.begin(), shadow.end(), batch::Lanes{});
        return sweeps.batched_reverse(problem.parameters.data(), shadow.data(), ones);
      });
}

int check_only() {
  int status = 0;
  for (const Problem& problem : make_problems(Size::small))
    if (!manual_matches_differences(problem) || !adjoin_matches_manual(problem) ||
        !sweeps_match_manual(problem) || !sacado_matches_manual(problem))
      status = 1;
  return status;
}

int check_and_time(Size size, bool with_peers) {
  keep_freed_memory();
  const std::vector<Problem> problems = make_problems(size);
  for (const Problem& problem : problems) {
    if (!adjoin_matches_manual(problem)) return 1;
    add(problem.name + "/primal", problem.input_bytes,
        [&] { return problem.primal(problem.parameters.data()); });
    add_gradient(problem, "manual", problem.manual);
    add_gradient(problem, "adjoin", problem.adjoin);
    if (problem.sweeps && size == Size::full) {
      if (!sweeps_match_manual(problem)) return 1;
      add_sweeps(problem, *problem.sweeps);
    }
    if (problem.sacado && with_peers) {
      if (!sacado_matches_manual(problem)) return 1;
      add_gradient(problem, "sacado", problem.sacado);
    }
  }
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return 0;
}

}  // namespace
}  // namespace benchmarks

int main(int argc, char** argv) {
  using benchmarks::Size;
  benchmark::Initialize(&argc, argv);  // Removes its own flags.
  const std::string_view mode = argc == 2 ? argv[1] : "";
  if (mode == "--check") return benchmarks::check_only();
  if (mode == "--large") return benchmarks::check_and_time(Size::large, /*with_peers=*/false);
  if (mode != "--peers" && benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  return benchmarks::check_and_time(Size::full, mode == "--peers");
}
