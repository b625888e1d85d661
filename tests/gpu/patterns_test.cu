#include "modes.h"
#include "patterns.cuh"

ALL_MODES(__global__, elementwise);
ALL_MODES(__global__, tiled_product);
ALL_MODES(__global__, shuffle_reduction);
ALL_MODES(, stencil);
ALL_MODES(__global__, gather);
ALL_MODES(__global__, n_body);

int main(int argc, char** argv) {
  modes::start(argc, argv);
  CHECK_ALL_MODES(elementwise, 300, 301, 300, 2, 48);
  CHECK_ALL_MODES(tiled_product, 13, 2 * 13 * 13, 13 * 13, dim3(2, 2), dim3(tile, tile));
  CHECK_ALL_MODES(shuffle_reduction, 300, 300, 1, 2, 64);
  CHECK_ALL_MODES(stencil, 70, 71, 70);
  CHECK_ALL_MODES(gather, 70, 14, 70, 2, 64);
  CHECK_ALL_MODES(n_body, 45, 4 * 45, 3 * 45, 2, bodies_per_tile,
                  4 * bodies_per_tile * sizeof(double));
  return modes::finish();
}
