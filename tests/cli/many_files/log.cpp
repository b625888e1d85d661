#include "springs.h"

void log_value(double value) {
  static std::vector<double> history;
  history.push_back(value);
}
