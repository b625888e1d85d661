// A backward function finds its shadows only on the tape, which an outer derivative must follow.
#include "harness.h"

double chain(const double* x, int n) { return n == 0 ? 1 : x[0] * x[0] * chain(x + 1, n - 1); }

ADJOIN_GRADIENT(chain, x)
void chain_gradient(const double* x, double* dx, int n);

struct Tree {
  double value;
  Tree* left;
  Tree* right;
};

Tree* build(const double* x, int n) {
  if (n == 0) return nullptr;
  return new Tree{x[n / 2], build(x, n / 2), build(x + n / 2 + 1, n - n / 2 - 1)};
}

double consume(Tree* tree) {
  if (tree == nullptr) return 0.5;
  const double result = tree->value * (consume(tree->left) + std::sin(consume(tree->right)));
  delete tree;
  return result;
}

double tree_sum(const double* x, int n) { return consume(build(x, n)); }

// Its helpers return a pointer and that one's shadow, of which only the second may matter.
ADJOIN_FORWARD(tree_sum, x, return)
void tree_slope(const double* x, const double* tx, int n, double& slope);

double f(const double* x, int n) {
  const double fixed[] = {0.2, 0.4, -0.5};
  double slope = 0;
  tree_slope(fixed, x, n, slope);
  double dx[3] = {};
  chain_gradient(x, dx, n);
  return dx[1] + slope + tree_sum(x, n);
}

const Points points = {{.x = {0.7, -0.4, 1.3}}};
