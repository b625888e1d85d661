// Differentiates a penalty on a gradient, which takes reverse mode twice.
#include <cmath>
#include <cstdio>
#include <numbers>

#include "model.h"
#include "support/device.h"
#include "support/flags.h"
#include "support/parameters.h"
#include "support/timing.h"

namespace {

using lenet::Batch;
using lenet::Network;
using lenet::Tensor;

constexpr int side = 28;

Network initial_network(std::uint64_t seed) {
  return {samples::layer(seed, 3, {6, 1, 5, 5}, 0.5), samples::layer(seed, 5, {16, 6, 5, 5}, 0.125),
          samples::layer(seed, 7, {128, 256}, 0.125), samples::layer(seed, 9, {84, 128}, 0.125),
          samples::layer(seed, 11, {2, 84}, 0.25)};
}

samples::Parameters parameters_of(Network& net) {
  samples::Parameters all;
  all.add("conv1", net.conv1);
  all.add("conv2", net.conv2);
  all.add("fc1", net.fc1);
  all.add("fc2", net.fc2);
  all.add("fc3", net.fc3);
  return all;
}

Batch noise(std::uint64_t seed, int size, double target_scale) {
  Batch batch{samples::tensor(seed, 0, {size, 1, side, side}, 2),
              {},
              samples::tensor(seed, 1, {size, 1, side, side}, target_scale)};
  for (int n = 0; n < size; ++n) batch.labels.push_back(samples::uniform(seed, 2, n) >= 0 ? 1 : 0);
  return batch;
}

/// Faint stripes under the noise, which run across or down as the label says.
Batch stripes(std::uint64_t seed, int size) {
  Batch batch = noise(seed, size, 0);
  for (int n = 0; n < size; ++n) {
    const double phase = std::numbers::pi * samples::uniform(seed, 20, n);
    for (int i = 0; i < side; ++i)
      for (int j = 0; j < side; ++j)
        batch.images(n, 0, i, j) +=
            static_cast<float>(0.4 * std::sin((batch.labels[n] == 0 ? i : j) + phase));
  }
  return batch;
}

double accuracy(const Network& net, const Batch& batch) {
  const Tensor z = lenet::logits(net, batch.images);
  double right = 0;
  for (int n = 0; n < z.shape()[0]; ++n)
    right += (z(n, 1) > z(n, 0)) == (batch.labels[n] == 1) ? 1 : 0;
  return right / static_cast<double>(z.shape()[0]);
}

void train(Network& net, Network& d_net, std::uint64_t seed, int size, int steps) {
  // The loss is a mean, so its slope for one image shrinks with the batch.
  const auto weight = static_cast<float>(size) * static_cast<float>(size) * 100;
  const Batch unseen = stripes(seed, size * 8);
  samples::Adam adam(parameters_of(net), parameters_of(d_net));
  std::printf("Telling stripes apart, on images that training never sees:\n");
  std::printf("%6s %10s %10s %9s\n", "step", "loss", "penalty", "accuracy");
  for (int step = 0;; ++step) {
    if (step % 25 == 0 || step == steps) {
      std::printf("%6d %10.4f %10.4f %8.1f%%\n", step,
                  lenet::loss(net, unseen.images, unseen.labels),
                  lenet::objective(net, unseen, 0, weight * 8 * 8), 100 * accuracy(net, unseen));
      std::fflush(stdout);
    }
    if (step == steps) return;
    lenet::objective_grad(net, d_net, stripes(seed + 1 + step, size), 1, weight);
    adam.step(1e-3F);
  }
}

}  // namespace

int main(int argc, char** argv) {
  int size = 32;
  int steps = 200;
  bool balanced = false;
  bool trains = false;
  samples::Flags flags;
  samples::DeviceFlag device(flags);
  flags.add_count("--batch", size, "images in a batch");
  flags.add_switch("--balanced", balanced, "make the loss and the penalty alike in size");
  flags.add_switch("--train", trains, "learn to tell stripes apart");
  flags.add_count("--steps", steps, "steps of --train");
  flags.parse(argc, argv);

  const adjoin::UseDevice on_device(device.open());
  Network net = initial_network(flags.seed);
  Network d_net = adjoin::zero_like(net);
  const samples::Parameters gradient = parameters_of(d_net);
  if (trains) {
    train(net, d_net, flags.seed, size, steps);
    return 0;
  }

  const Batch batch = noise(flags.seed, size, balanced ? 1.0 / 1024 : 2);
  const float weight = balanced ? 1 << 20 : 1;
  float objective = 0;
  const auto derivative = [&] {
    gradient.clear();
    objective = lenet::objective_grad(net, d_net, batch, 1, weight);
  };
  if (flags.time) {
    samples::print_times([&] { objective = lenet::objective(net, batch, 1, weight); }, derivative);
    return 0;
  }

  derivative();
  Tensor slope = adjoin::zero_like(batch.images);
  const float loss = lenet::loss_grad(net, batch.images, slope, batch.labels);
  const float penalty = mean_squared_error(slope, batch.target);
  if (!flags.json) {
    std::printf("%d images\nloss = %.7g\npenalty = %.7g\nobjective = %.7g\n", size, loss, penalty,
                objective);
    std::printf("norm of its gradient = %.7g\n", gradient.norm());
    return 0;
  }
  samples::JsonObject json;
  json.add("objective", objective).add("loss", loss).add("penalty", penalty);
  json.add("dloss_x", std::vector<float>(slope.begin(), slope.end()));
  gradient.add_to(json, "d_");
  gradient.clear();
  lenet::objective_grad(net, d_net, batch, 0, 1);
  gradient.add_to(json, "dpenalty_");
  json.print();
}
