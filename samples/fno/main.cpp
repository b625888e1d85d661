// Differentiates a Fourier neural operator, whose spectral weights are complex.
#include <cmath>
#include <cstdio>
#include <numbers>
#include <string>

#include "model.h"
#include "support/device.h"
#include "support/flags.h"
#include "support/parameters.h"
#include "support/timing.h"

namespace {

using fno::Network;
using fno::Tensor;

Network initial_network(std::uint64_t seed, int width) {
  Network net{samples::layer(seed, 1, {width, 2}, 1),
              {},
              samples::layer(seed, 15, {128, width}, 0.25),
              samples::layer(seed, 17, {1, 128}, 0.125)};
  int number = 3;
  for (fno::Block& block : net.blocks) {
    block = {samples::layer(seed, number, {width, width}, 0.25),
             fno::Spectrum({fno::modes, width, width})};
    const adjoin::TensorView<float> parts = samples::reals(block.mixing);
    parts += samples::tensor(seed, number + 2, parts.shape(), 0.125);
    number += 3;
  }
  return net;
}

samples::Parameters parameters_of(Network& net) {
  samples::Parameters all;
  all.add("lift", net.lift);
  for (std::size_t k = 0; k < net.blocks.size(); ++k) {
    all.add("block" + std::to_string(k), net.blocks[k].dense);
    all.add("block" + std::to_string(k) + "_r", samples::reals(net.blocks[k].mixing));
  }
  all.add("fc1", net.fc1);
  all.add("fc2", net.fc2);
  return all;
}

struct Examples {
  Tensor x, target;
};

/// Random waves beside their grid, and what drift and diffusion make of them after a while.
Examples drifting_waves(std::uint64_t seed, int size, int points) {
  constexpr int waves = 4;
  Examples examples{Tensor({size, points, 2}), Tensor({size, points, 1})};
  for (int n = 0; n < size; ++n) {
    for (int j = 0; j < points; ++j) {
      const double place = static_cast<double>(j) / points;
      examples.x(n, j, 1) = static_cast<float>(place);
      for (int k = 1; k <= waves; ++k) {
        const double height = samples::uniform(seed, 2 * k + 20, n) / k;
        const double angle =
            std::numbers::pi * (2 * k * place + samples::uniform(seed, 2 * k + 21, n));
        examples.x(n, j, 0) += static_cast<float>(height * std::sin(angle));
        examples.target(n, j, 0) +=
            static_cast<float>(height * std::exp(-0.05 * k * k) * std::sin(angle - k));
      }
    }
  }
  return examples;
}

void train(Network& net, Network& d_net, std::uint64_t seed, int size, int points, int steps) {
  const Examples unseen = drifting_waves(seed, 32, points);
  samples::Adam adam(parameters_of(net), parameters_of(d_net));
  std::printf("Learning drift and diffusion, on waves that training never sees:\n");
  std::printf("%6s %10s %15s\n", "step", "loss", "relative error");
  for (int step = 0;; ++step) {
    if (step % 50 == 0 || step == steps) {
      const float loss = fno::loss(net, unseen.x, unseen.target);
      std::printf("%6d %10.4f %14.1f%%\n", step, loss,
                  100 * std::sqrt(loss / sum_squares(unseen.target)));
      std::fflush(stdout);
    }
    if (step == steps) return;
    const Examples batch = drifting_waves(seed + 1 + step, size, points);
    fno::loss_grad(net, d_net, batch.x, batch.target);
    adam.step(2e-3F * (1 - static_cast<float>(step) / static_cast<float>(steps)));
  }
}

}  // namespace

int main(int argc, char** argv) {
  int size = 5;
  int points = 32;
  int width = 64;
  int steps = 400;
  bool trains = false;
  samples::Flags flags;
  samples::DeviceFlag device(flags);
  flags.add_count("--batch", size, "functions in a batch");
  flags.add_count("--points", points, "points of the grid, at least 16");
  flags.add_count("--width", width, "channels");
  flags.add_switch("--train", trains, "learn how waves drift and diffuse");
  flags.add_count("--steps", steps, "steps of --train");
  flags.parse(argc, argv);
  if (points < fno::modes) {
    std::fprintf(stderr, "%s: error: --points must be at least %d\n", argv[0], fno::modes);
    return 2;
  }

  const adjoin::UseDevice on_device(device.open());
  Network net = initial_network(flags.seed, width);
  Network d_net = adjoin::zero_like(net);
  const samples::Parameters gradient = parameters_of(d_net);
  if (trains) {
    train(net, d_net, flags.seed, size, points, steps);
    return 0;
  }

  const Tensor x = samples::tensor(flags.seed, 0, {size, points, 2}, 2);
  const Tensor target({size, points, 1});
  float loss = 0;
  const auto derivative = [&] {
    gradient.clear();
    loss = fno::loss_grad(net, d_net, x, target);
  };
  if (flags.time) {
    samples::print_times([&] { loss = fno::loss(net, x, target); }, derivative);
    return 0;
  }

  derivative();
  if (flags.json) {
    samples::JsonObject json;
    gradient.add_to(json.add("loss", loss), "d_");
    json.print();
  } else {
    std::printf("%d functions on %d points, %d channels\n", size, points, width);
    std::printf("loss = %.7g\nnorm of its gradient = %.7g\n", loss, gradient.norm());
  }
}
