// Globals and statics of several kinds, and jumps that cross.
#include <array>
#include <cmath>
#include <vector>

#include "harness.h"

struct Settings {
  double gain;
  std::vector<double> history;
} settings;

[[gnu::noinline]] void record(double e) { settings.history.push_back(settings.gain *= e); }

double global_object(const double* x, int n) {
  settings.gain = x[0];
  settings.history.clear();
  for (int i = 1; i < n; ++i) record(x[i]);
  return settings.history[1] * settings.gain;
}

double node(int i) {
  static bool is_ready = false;
  static double nodes[3];
  if (!is_ready) {
    for (int k = 0; k < 3; ++k) nodes[k] = std::cos(k + 0.5);
    is_ready = true;
  }
  return nodes[i];
}

double statics(const double* x, int n) {
  static std::vector<double> work;
  work.assign(n, 1);
  for (int i = 1; i < n; ++i) work[i] = work[i - 1] * x[i] + node(i % 3);
  return work.back();
}

double jumps(const double* x, int n) {
  double s = 1;
  for (int i = 0; i < n; ++i) {
    if (x[i] < -0.6) goto next;
    if (x[i] < 0) goto first;
    if (x[i] > 1) goto second;
    s *= x[i];
  first:
    s += x[i] * s;
  second:
    s = std::sin(s);
  next:;
  }
  return s;
}

double f(const double* x, int n) { return global_object(x, n) + statics(x, n) + jumps(x, n); }

const Points points = {{.x = {0.7, -0.4, 1.3, 0.9, 0.5, -0.8}}};
