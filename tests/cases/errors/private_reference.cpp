// A parameter's private reference member is beyond the reach of generated code.
#include <adjoin/adjoin.h>

class View {
 public:
  explicit View(const double& value) : value_(value) {}
  double times(double x) const { return value_ * x; }  // error: value_

 private:
  const double& value_;
};

ADJOIN_GRADIENT(View::times, x)
double times_gradient(const View& view, double x, double& dx);
