// What a loop reads from the world cannot be read again.
#include <adjoin/adjoin.h>

#include <cstdio>

double f(double x) {
  ADJOIN_CHECKPOINT(4)
  for (int step = 0; step < 100; ++step) {
    x *= std::getchar();  // error: once
  }
  return x;
}

ADJOIN_GRADIENT(f, x)
double f_grad(double x, double& d_x);
