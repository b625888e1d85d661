"""Derivatives that are declared as templates."""

from support import BUILD, FolderTest

WARNINGS = ["-Wall", "-Wextra", "-Werror"]
CUBE = """\
#include <adjoin/adjoin.h>
template <class T> T cube(T x) { return x * x * x; }
ADJOIN_GRADIENT(cube, x)
template <class T> T cube_grad(T x, T& dx);
"""
PROGRAM = (
    CUBE
    + """\
#include <array>
#include <concepts>

ADJOIN_FORWARD(cube_grad<T>, x, dx)
template <class T> void cube_second(T x, T tx, T& dx, T& tdx);

namespace model {
template <class T, int N> T norm(const T* x) {
  T sum = 0;
  for (int i = 0; i < N; ++i) sum += x[i] * x[i];
  return sum;
}
ADJOIN_HESSIAN(norm<T, N>, x[N])
template <std::floating_point T, int N = 2> T norm_hessian(const T* x, T* hessian);

template <class T> struct Spring {
  T k;
  T energy(T x) const { return k * x * x; }
};
ADJOIN_GRADIENT(Spring<T>::energy, this)
template <class T> auto energy_grad(const Spring<T>& spring, Spring<T>& d_spring, T x) -> T;
}  // namespace model

ADJOIN_FORWARD(cube<double>, x, return, width = W)
template <int W>
void cube_lanes(double x, adjoin::Lanes<double, W> tx, adjoin::Lanes<double, W>& result);

template <class F> double twice(F f, double x) { return f(f(x)); }
ADJOIN_GRADIENT(twice, x)
template <class F> double twice_grad(F f, double x, double& dx);
namespace {
struct Square {
  double operator()(double x) const { return x * x; }
};
}  // namespace

double penalty(double x) {
  double dx = 0;
  cube_grad(x, dx);
  return dx * dx;
}
ADJOIN_GRADIENT(penalty, x)
double penalty_grad(double x, double& dx);

ADJOIN_GRADIENT(cube, x)
template <class T> T never_used(T x, T& dx);

#define CHECK(condition) if (!(condition)) return __LINE__
int main() {
  float df = 0;
  CHECK(cube_grad(2.0F, df) == 8 && df == 12);
  long double first = 0, second = 0;
  cube_second(2.0L, 1.0L, first, second);
  CHECK(first == 12 && second == 12);

  const double x[] = {1, 2, 3};
  double small[4], large[9];
  CHECK(model::norm_hessian(x, small) == 5 && small[1] == 0 && small[3] == 2);
  CHECK((model::norm_hessian<double, 3>(x, large)) == 14 && large[3] == 0 && large[8] == 2);
  model::Spring<float> d_spring{0};
  CHECK(model::energy_grad({2}, d_spring, 3.0F) == 18 && d_spring.k == 9);

  adjoin::Lanes<double, 2> tx{}, result{};
  tx[1] = 2;
  cube_lanes<2>(1, tx, result);
  CHECK(result[0] == 0 && result[1] == 6);
  double dx = 0;
  CHECK(twice_grad(Square(), 2, dx) == 16 && dx == 32);
  dx = 0;
  CHECK(penalty_grad(2, dx) == 144 && dx == 288);
}
"""
)


class Templates(FolderTest):
    def test_each_instance_that_is_used(self) -> None:
        self.write("in.cpp", PROGRAM)
        self.adjoin("in.cpp", "-o", "out.cpp", "--verify", "--", "-std=c++20")
        self.adjoin("out.cpp", "-o", "again.cpp", "--", "-std=c++20")
        self.compile_and_run("again.cpp", "-std=c++20", *WARNINGS)
        self.execute(
            "clang++-22", "-fsyntax-only", "-std=c++20", f"-I{BUILD}/include", *WARNINGS, "out.cpp"
        )

    def test_in_a_header_of_several_sources(self) -> None:
        self.write("cube.h", CUBE + "double slope(double x);\n")
        self.write(
            "a.cpp",
            '#include "cube.h"\nextern template long double cube_grad(long double, long double&);\n'
            "double slope(double x) { double dx = 0; cube_grad(x, dx); return dx; }\n",
        )
        self.write(
            "b.cpp",
            '#include "cube.h"\nfloat both() { float f = 0; double d = 0;\n'
            "cube_grad(1.0F, f); cube_grad(1.0, d); return f + d; }\n",
        )
        self.write(
            "plain.cpp",
            '#include "cube.h"\nfloat both();\nint main() { long double dx = 0;\n'
            "cube_grad(3.0L, dx); return dx != 27 || slope(2) != 12 || both() != 6; }\n",
        )
        for name in "ab":
            self.adjoin(f"{name}.cpp", "-o", f"{name}.out.cpp")
        self.compile_and_run("plain.cpp", "a.out.cpp", "b.out.cpp", "-O1", *WARNINGS)

    def test_an_instance_that_adjoin_did_not_see_does_not_compile(self) -> None:
        self.write("in.cpp", CUBE + "void use(REAL x) { cube_grad(x, x); }\n")
        self.adjoin("in.cpp", "-o", "out.cpp", "--", "-DREAL=float")
        command = ["g++", "-fsyntax-only", f"-I{BUILD}/include", "-DREAL=double", "out.cpp"]
        self.assertIn("Adjoin did not see this instance", self.execute(*command, status=1))

    def test_refusals(self) -> None:
        self.write(
            "in.cpp",
            CUBE
            + "void integers(int i) { cube_grad(i, i); }\n"
            + "template <class F> double call(F f, double x) { return f(x); }\n"
            + "ADJOIN_GRADIENT(call, x) template <class F> double g(F f, double x, double& dx);\n"
            + "void lambda(double x) { g([](double y) { return y; }, x, x); }\n"
            + "template <int N = 1> double times(double x) { return N * x; }\n"
            + "ADJOIN_GRADIENT(times, x) template <int N> double t(double x, double& dx);\n",
        )
        printed = self.adjoin("in.cpp", "-o", "out.cpp", status=1)
        self.assertRegex(printed, r"in.cpp:3:\d+: error: 'x' cannot carry a derivative")
        self.assertRegex(printed, r"in.cpp:5:\d+: note: .*'cube_grad<int>' requested here")
        self.assertRegex(printed, r"in.cpp:8:\d+: error: cannot define .* for a lambda")
        self.assertRegex(printed, r"in.cpp:10:\d+: error: 'N' does not reach the primal")
