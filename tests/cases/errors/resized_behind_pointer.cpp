// A vector that is resized behind a pointer has no shadow of its exit shape.
#include <adjoin/adjoin.h>

#include <vector>

struct Log {
  std::vector<double>* values;
};

void f(double x, Log& log) {  // error: resize
  log.values->push_back(x);
}

ADJOIN_REVERSE(f, x, log)
void f_reverse(double x, double& d_x, Log& log, Log& d_log);
