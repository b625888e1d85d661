// The source that declares the derivatives does not include this.
#pragma once

struct Units {
  double length = 2;
  double scaled(double x) const { return x / length; }
};
