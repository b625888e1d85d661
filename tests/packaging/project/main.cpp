#include <cstdio>

#include "models.h"

int main() {
  double a = 0, b = 0, library = 0;
  a_grad(1, a);
  b_grad(1, b);
  library_grad(1, library);
  std::printf("%g %g %g\n", a, b, library);
}
