// Calls the helpers of generated code from a kernel, and from host code with host-only types.
// Compiling this without a warning is the test.
#include <adjoin/adjoin.h>

#include <complex>
#include <vector>

class Counter {
 public:
  __host__ __device__ ~Counter() { count_ = 0; }

 private:
  float count_;
};

namespace adjoin {
struct CountTag {
  friend ADJOIN_DETAIL_HOST_DEVICE constexpr auto member_of(CountTag);
};
template struct Expose<CountTag, &Counter::count_>;
}  // namespace adjoin

template <class T>
__host__ __device__ T use_lanes(T x) {
  adjoin::Lanes<T, 3> a = adjoin::broadcast<3>(x);
  a += -a * x - a / a;
  a *= adjoin::stop_gradient(a);
  return adjoin::sum_lanes(adjoin::sum_lanes<1>(adjoin::broadcast<2, 1>(a)));
}

template <class T>
__host__ __device__ T use_functions(T x) {
  const auto lanes = adjoin::lanes_cast<T>(adjoin::Lanes<float, 2>{{1, 2}});
  return adjoin::strong_multiply(lanes, x)[0] + *adjoin::strong_divide(lanes, x).data() +
         adjoin::digamma(x) + adjoin::polygamma(2, x) + adjoin::power_of_ten(x) +
         adjoin::bessel_j(2, x) + adjoin::bessel_y(2, x);
}

__global__ void kernel(const float* x, float* y, double* z, int n) {
  adjoin::check_separate("kernel", adjoin::reads("x", x, n), adjoin::writes("y", y, n),
                         adjoin::writes("z", z));
  adjoin::check_null_lanes(adjoin::Lanes<const float*, 2>{{x, y}});
  y[0] = use_lanes(x[0]) + use_functions(x[1]);
  z[0] = use_lanes(z[0]) + use_functions(z[0]);

  adjoin::Blank<Counter> counter;
  counter.guard();
  y[1] = (*counter).*member_of(adjoin::CountTag{}) + adjoin::bit_cast<float>(n);
  adjoin::Unaligned<float>(y + 2) += x[2];
  delete[] adjoin::new_blank<float>(2);
}

double on_the_host(std::complex<double> z, double x) {
  adjoin::Blank<std::vector<double>, true> values;
  adjoin::Lanes<std::complex<double>, 3> a = adjoin::broadcast<3>(adjoin::stop_gradient(z));
  a += -a * z;
  a *= adjoin::stop_gradient(a);
  adjoin::check_separate("on_the_host", adjoin::reads("z", &z), adjoin::writes("x", &x));
  return adjoin::parts::real(z) + adjoin::sum_lanes(a).imag() + double(values->size()) +
         adjoin::zeta_derivative(1, x);
}
