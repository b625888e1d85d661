// Recovers a field of sound speeds from what receivers record, and draws it beside the true one.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <vector>

#include "model.h"
#include "support/flags.h"

namespace {

using Field = std::vector<double>;
using wave::cells, wave::side;

constexpr double water = 0.5, contrast = 0.05;

/// A fast lump and a slow one.
Field true_speed() {
  Field speed(cells);
  for (int i = 0; i < side; ++i) {
    for (int j = 0; j < side; ++j) {
      const auto lump = [&](double row, double column, double radius) {
        return std::exp(-std::pow(std::hypot(i - row, j - column) / radius, 4));
      };
      speed[i * side + j] = water + contrast * (lump(22, 23, 6) - lump(34, 33, 5));
    }
  }
  return speed;
}

double distance(const Field& a, const Field& b) {
  double sum = 0;
  for (int c = 0; c < cells; ++c) sum += (a[c] - b[c]) * (a[c] - b[c]);
  return std::sqrt(sum);
}

/// Red is fast and blue is slow.
bool draw(const char* path, const Field& left, const Field& right) {
  constexpr int zoom = 6;
  std::ofstream picture(path, std::ios::binary);
  picture << "P6\n" << 2 * side * zoom << ' ' << side * zoom << "\n255\n";
  for (int y = 0; y < side * zoom; ++y) {
    for (const Field* field : {&left, &right}) {
      for (int x = 0; x < side * zoom; ++x) {
        const double level =
            std::clamp(((*field)[y / zoom * side + x / zoom] - water) / contrast, -1.0, 1.0);
        for (const double fade : {std::max(-level, 0.0), std::abs(level), std::max(level, 0.0)})
          picture.put(static_cast<char>(std::lround(255 * (1 - fade))));
      }
    }
  }
  return picture.flush().good();
}

}  // namespace

int main(int argc, char** argv) {
  int iterations = 60;
  samples::Flags flags;
  flags.add_count("--iterations", iterations, "steps of the optimiser");
  flags.parse(argc, argv);

  const Field truth = true_speed();
  Field observed(std::size_t{wave::shots} * wave::record_length);
  for (int shot = 0; shot < wave::shots; ++shot)
    wave::record(truth.data(), shot, &observed[std::size_t(shot) * wave::record_length]);

  Field speed(cells, water), momentum(cells);
  const double first_misfit = wave::misfit(speed.data(), observed.data());
  const double first_error = distance(speed, truth);
  double rate = 0;
  std::puts("The misfit and the error are fractions of their first values.");
  for (int iteration = 1; iteration <= iterations; ++iteration) {
    Field slope(cells);
    const double misfit = wave::misfit_grad(speed.data(), slope.data(), observed.data());
    // The first step moves the steepest cell by a tenth of the contrast.
    if (iteration == 1)
      rate = 0.1 * contrast /
             std::abs(std::ranges::max(slope, {}, [](double e) { return std::abs(e); }));
    for (int c = 0; c < cells; ++c) {
      momentum[c] = 0.8 * momentum[c] + slope[c];
      speed[c] = std::clamp(speed[c] - rate * momentum[c], 0.3, 0.68);
    }
    if (iteration == 1 || iteration % 5 == 0) {
      std::printf("iteration %3d  misfit %.5f  error %.3f\n", iteration, misfit / first_misfit,
                  distance(speed, truth) / first_error);
      std::fflush(stdout);
    }
  }
  const char* path = "wave_inversion.ppm";
  if (!draw(path, truth, speed)) {
    std::fprintf(stderr, "error: cannot write %s\n", path);
    return 1;
  }
  std::printf("%s shows the true field, and on its right the recovered one.\n", path);
}
