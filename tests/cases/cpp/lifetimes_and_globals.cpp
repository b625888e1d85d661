// The library runs constructors and destructors that change globals.
#include <deque>
#include <map>
#include <optional>
#include <string>

#include "harness.h"

double step = 1;
int next_id = 0;

struct Halving {
  Halving() { step /= 2; }
  ~Halving() { step *= 2; }
};
struct Tagged {
  int id = next_id++;
};

double f(const double* x, int) {
  next_id = 0;
  double total = step * x[0];
  {
    std::optional<Halving> finer;
    finer.emplace();
    total += step * x[1];
  }
  std::deque<Tagged> queue;
  queue.emplace_back();
  std::map<std::string, double> rates = {{"a", x[0]}, {"b", x[1]}};
  for (auto& [name, rate] : rates) rate *= x[2] * static_cast<double>(name.size());
  return total * step * next_id + rates.at("b");
}

const Points points = {{.x = {0.7, -0.4, 1.3}}};
