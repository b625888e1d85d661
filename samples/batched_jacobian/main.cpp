// Computes a network's Jacobian in one batched reverse sweep, then the gradient of a loss on it.
#include <algorithm>
#include <cstddef>
#include <cstdio>
#include <vector>

#include "model.h"
#include "support/flags.h"
#include "support/inputs.h"
#include "support/json.h"
#include "support/timing.h"

int main(int argc, char** argv) {
  int batch = 1, hidden = 16;
  samples::Flags flags;
  flags.add_count("--batch", batch, "samples");
  flags.add_count("--hidden", hidden, "hidden units");
  flags.parse(argc, argv);

  constexpr std::size_t features = network::features, entries = features * features;
  const auto input = [&](int tensor, std::size_t size, double scale) {
    return samples::input<double>(flags.seed, tensor, size, scale);
  };
  const auto dense = [&](int tensor, std::size_t out, std::size_t in, double scale) {
    return network::Dense{input(tensor, out * in, scale), input(tensor + 1, out, 0.125)};
  };
  const std::vector<double> x = input(0, batch * features, 1), target = input(1, entries, 0.25);
  const network::Weights weights{dense(2, hidden, features, 1), dense(4, features, hidden, 0.25)};

  double loss = 0;
  std::vector<double> d_x(x.size());
  network::Weights d = weights;
  const auto primal = [&] { loss = network::loss(weights, x.data(), target.data(), batch); };
  const auto derivative = [&] {
    for (std::vector<double>* shadow : {&d_x, &d.fc1.w, &d.fc1.b, &d.fc2.w, &d.fc2.b})
      std::fill(shadow->begin(), shadow->end(), 0.0);
    loss = network::loss_grad(weights, d, x.data(), d_x.data(), target.data(), batch);
  };

  if (flags.time) {
    samples::print_times(primal, derivative);
    return 0;
  }

  derivative();
  std::vector<double> y(x.size()), jacobian(batch * entries);
  for (int n = 0; n < batch; ++n)
    network::evaluate_jacobian(weights, &x[n * features], &y[n * features], &jacobian[n * entries]);

  if (flags.json) {
    samples::JsonObject results;
    results.add("y", y).add("jacobian", jacobian).add("loss", loss).add("d_x", d_x);
    results.add("d_fc1_w", d.fc1.w).add("d_fc1_b", d.fc1.b);
    results.add("d_fc2_w", d.fc2.w).add("d_fc2_b", d.fc2.b).print();
  } else {
    std::printf("batch of %d, %d hidden units\nthe first Jacobian:\n", batch, hidden);
    for (std::size_t i = 0; i < entries; ++i)
      std::printf("%10.6f%s", jacobian[i], (i + 1) % features == 0 ? "\n" : "");
    std::printf("loss = %.10g\nd_x[0, 0, 0] = %.10g\n", loss, d_x[0]);
  }
}
