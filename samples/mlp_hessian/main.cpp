// Computes a small network's full Hessian in one batched forward sweep over its gradient.
#include <algorithm>
#include <cstdio>
#include <vector>

#include "model.h"
#include "support/flags.h"
#include "support/inputs.h"
#include "support/json.h"
#include "support/timing.h"

int main(int argc, char** argv) {
  using mlp::parameters;
  int count = 10000;
  bool blas = false;
  samples::Flags flags;
  flags.add_count("--samples", count, "training samples");
  flags.add_switch("--blas", blas, "write the layers with cblas_dgemm");
  flags.parse(argc, argv);

#ifdef MLP_HESSIAN_BLAS
  const auto model = blas ? mlp::blas::loss : mlp::loops::loss;
  const auto model_hessian = blas ? mlp::blas::loss_hessian : mlp::loops::loss_hessian;
#else
  if (blas) {
    std::fprintf(stderr, "%s: error: --blas needs a build that found OpenBLAS\n", argv[0]);
    return 2;
  }
  const auto model = mlp::loops::loss;
  const auto model_hessian = mlp::loops::loss_hessian;
#endif

  const auto x = samples::input<double>(flags.seed, 0, std::size_t(count) * mlp::inputs, 2);
  const auto y = samples::input<double>(flags.seed, 1, count, 2);
  const auto theta = samples::input<double>(flags.seed, 2, parameters, 1);

  double loss = 0;
  std::vector<double> d_theta(parameters);
  std::vector<mlp::Row> rows(parameters);
  const auto primal = [&] { loss = model(x.data(), y.data(), theta.data(), count); };
  const auto derivative = [&] {
    std::vector<mlp::Row> identity(parameters);
    for (int i = 0; i < parameters; ++i) identity[i][i] = 1;
    std::fill(d_theta.begin(), d_theta.end(), 0.0);
    std::fill(rows.begin(), rows.end(), mlp::Row{});
    loss = model_hessian(x.data(), y.data(), theta.data(), identity.data(), d_theta.data(),
                         rows.data(), count);
  };

  if (flags.time) {
    samples::print_times(primal, derivative);
    return 0;
  }

  derivative();
  if (flags.json) {
    std::vector<double> hessian;
    for (const mlp::Row& row : rows) hessian.insert(hessian.end(), row.begin(), row.end());
    samples::JsonObject().add("loss", loss).add("d_theta", d_theta).add("hessian", hessian).print();
  } else {
    double trace = 0;
    for (int i = 0; i < parameters; ++i) trace += rows[i][i];
    std::printf("%d parameters, %d samples\n", parameters, count);
    std::printf("loss = %.10g\ntrace of the Hessian = %.10g\n", loss, trace);
  }
}
