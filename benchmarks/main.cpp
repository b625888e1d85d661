// Checks each problem, then times its primal and both its gradients. With --check, it only checks,
// on small sizes. It takes Google Benchmark's flags; scripts/benchmark turns its output into
// ratios.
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

int check_only() {
  int status = 0;
  for (const Problem& problem : make_problems(Size::small))
    if (!manual_matches_differences(problem) || !adjoin_matches_manual(problem)) status = 1;
  return status;
}

int check_and_time() {
  keep_freed_memory();
  const std::vector<Problem> problems = make_problems(Size::full);
  for (const Problem& problem : problems) {
    if (!adjoin_matches_manual(problem)) return 1;
    add(problem.name + "/primal", problem.input_bytes,
        [&] { return problem.primal(problem.parameters.data()); });
    add_gradient(problem, "manual", problem.manual);
    add_gradient(problem, "adjoin", problem.adjoin);
  }
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return 0;
}

}  // namespace
}  // namespace benchmarks

int main(int argc, char** argv) {
  if (argc == 2 && std::string_view(argv[1]) == "--check") return benchmarks::check_only();
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  return benchmarks::check_and_time();
}
