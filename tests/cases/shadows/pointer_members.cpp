// A shadow's pointer members lead to shadows, and a null one means constant.
#include <adjoin/adjoin.h>

#include "check.h"

struct Layer {
  const double* weights;
  const double* inputs;
  int n;
};

double respond(const Layer& layer) {
  double sum = 0;
  for (int i = 0; i < layer.n; ++i) sum += layer.weights[i] * layer.inputs[i];
  return sum * adjoin::stop_gradient(sum);
}

ADJOIN_GRADIENT(respond, layer)
double respond_gradient(const Layer& layer, Layer& dlayer);

ADJOIN_FORWARD(respond, layer, return)
double respond_forward(const Layer& layer, const Layer& tlayer, double& t);

int main() {
  const double weights[] = {2, 3}, inputs[] = {5, 7}, direction[] = {1, 10};
  double dweights[2] = {}, t = 0;
  Layer shadow{dweights, nullptr, 0};
  CHECK_NEAR(respond_gradient({weights, inputs, 2}, shadow), 31 * 31);
  CHECK_NEAR(dweights[0], 31 * 5);
  CHECK_NEAR(dweights[1], 31 * 7);
  respond_forward({weights, inputs, 2}, {nullptr, direction, 0}, t);
  CHECK_NEAR(t, 31 * 32);
  return check::status();
}
