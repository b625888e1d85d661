// Runs the ocean model in strips, and its gradient with respect to the wind.
#include <mpi.h>

#include <cstdio>
#include <vector>

#include "model.h"
#include "support/flags.h"
#include "support/inputs.h"
#include "support/json.h"
#include "traffic.h"

namespace {

/// Prints the time and the traffic of all ranks together, for the second of two runs.
template <class Run>
void measure(const char* name, int rank, int steps, Run run) {
  run();
  MPI_Barrier(MPI_COMM_WORLD);
  ocean::take_traffic();
  const double start = MPI_Wtime();
  run();
  MPI_Barrier(MPI_COMM_WORLD);
  const double seconds = MPI_Wtime() - start;
  const ocean::Traffic own = ocean::take_traffic();
  double sums[] = {own.messages, own.bytes};
  MPI_Allreduce(MPI_IN_PLACE, sums, 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  if (rank != 0) return;
  std::printf("%s: %.3g s; %g messages and %g bytes a step; %g collectives\n", name, seconds,
              sums[0] / steps, sums[1] / steps, own.collectives);
}

void run(const samples::Flags& flags, int steps, int states, int rank, int ranks) {
  using ocean::side;
  std::vector<int> starts(ranks), counts(ranks);
  for (int r = 0; r < ranks; ++r) {
    starts[r] = side * r / ranks * side;
    counts[r] = side * (r + 1) / ranks * side - starts[r];
  }
  const ocean::Strip strip{MPI_COMM_WORLD, counts[rank] / side, rank > 0 ? rank - 1 : MPI_PROC_NULL,
                           rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL};
  constexpr int cells = side * side;
  const std::vector<double> wind = samples::input<double>(flags.seed, 0, cells, 1);
  const double* own = wind.data() + starts[rank];
  std::vector<double> d_own(counts[rank]);
  const auto derivative = [&] {
    return ocean::nonlinear_grad(own, d_own.data(), strip, steps, states);
  };

  if (flags.time) {
    measure("primal", rank, steps, [&] { return ocean::nonlinear(own, strip, steps, states); });
    measure("gradient", rank, steps, derivative);
    return;
  }

  const double result = derivative();
  std::vector<double> d_wind(cells);
  MPI_Gatherv(d_own.data(), counts[rank], MPI_DOUBLE, d_wind.data(), counts.data(), starts.data(),
              MPI_DOUBLE, 0, MPI_COMM_WORLD);
  if (rank != 0) return;
  if (flags.json) {
    samples::JsonObject().add("result", result).add("d_wind", d_wind).print();
  } else {
    std::printf("nonlinear ocean, %d steps, %d ranks\n", steps, ranks);
    std::printf("result = %.10g\nd_wind[9, 9] = %.10g\n", result, d_wind[9 * side + 9]);
  }
}

}  // namespace

int main(int argc, char** argv) {
  int steps = 3, states = 16;
  samples::Flags flags;
  flags.add_count("--steps", steps, "time steps");
  flags.add_count("--checkpoints", states, "states that the gradient keeps");
  flags.parse(argc, argv);

  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const bool fits = ranks <= ocean::side;
  if (fits)
    run(flags, steps, states, rank, ranks);
  else if (rank == 0)
    std::fprintf(stderr, "error: there are more ranks than the %d rows\n", ocean::side);
  MPI_Finalize();
  return fits ? 0 : 2;
}
