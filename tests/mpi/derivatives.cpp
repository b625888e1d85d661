// Checks each case's derivatives against central differences of the case itself, on all ranks.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <random>

#include "cases.h"

namespace {

using Numbers = std::array<double, n>;
using Pairs = std::array<Pair, n>;

Pairs paired(const Numbers& first, const Numbers& second) {
  Pairs both{};
  for (int i = 0; i < n; ++i) both[i] = {first[i], second[i]};
  return both;
}

Numbers lane(const Pairs& both, int k) {
  Numbers one{};
  for (int i = 0; i < n; ++i) one[i] = both[i][k];
  return one;
}

class Checker {
 public:
  Checker(const Case& tested, Ring ring) : case_(tested), ring_(ring), random_(ring.rank + 1) {}

  bool passes() {
    check_first_order();
    check_second_order();
    return is_right_;
  }

 private:
  Numbers draw() {
    Numbers numbers{};
    for (double& number : numbers) number = std::uniform_real_distribution(-1.0, 1.0)(random_);
    return numbers;
  }

  Numbers value(const Numbers& at) const {
    Numbers y{};
    case_.primal(at.data(), y.data(), ring_);
    return y;
  }

  Numbers gradient(const Numbers& at, Numbers seed) const {
    Numbers dx{}, y{};
    case_.reverse(at.data(), dx.data(), y.data(), seed.data(), ring_);
    return dx;
  }

  template <class Function>
  Numbers difference(const Numbers& direction, Function function) const {
    const double step = case_.uses_float ? 1e-3 : 1e-6;
    Numbers above = x_, below = x_;
    for (int i = 0; i < n; ++i) {
      above[i] += step * direction[i];
      below[i] -= step * direction[i];
    }
    above = function(above);
    below = function(below);
    for (int i = 0; i < n; ++i) above[i] = (above[i] - below[i]) / (2 * step);
    return above;
  }

  double dot(const Numbers& a, const Numbers& b) const {
    double sum = 0;
    for (int i = 0; i < n; ++i) sum += a[i] * b[i];
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, ring_.comm);
    return sum;
  }

  void expect(const char* what, double got, double wanted) {
    if (std::abs(got - wanted) <= (case_.uses_float ? 1e-3 : 1e-7) * (1 + std::abs(wanted))) return;
    std::printf("%s, %s, rank %d: %.10g, not %.10g\n", case_.name, what, ring_.rank, got, wanted);
    is_right_ = false;
  }

  void expect(const char* what, const Numbers& got, const Numbers& wanted) {
    for (int i = 0; i < n; ++i) expect(what, got[i], wanted[i]);
  }

  void check_first_order() {
    const auto primal = [&](const Numbers& at) { return value(at); };
    const Numbers along_u = difference(u_, primal), along_v = difference(v_, primal);
    const Numbers wanted = value(x_);
    Numbers y{}, dy = draw();
    case_.forward(x_.data(), u_.data(), y.data(), dy.data(), ring_);
    expect("value in forward mode", y, wanted);
    expect("forward", dy, along_u);

    Pairs tangents{};
    case_.forward_pair(x_.data(), paired(u_, v_).data(), y.data(), tangents.data(), ring_);
    expect("first forward lane", lane(tangents, 0), along_u);
    expect("second forward lane", lane(tangents, 1), along_v);

    Numbers dx = v_, seed = w_;
    y = {};
    case_.reverse(x_.data(), dx.data(), y.data(), seed.data(), ring_);
    expect("value in reverse mode", y, wanted);
    expect("used seed", seed, {});
    for (int i = 0; i < n; ++i) dx[i] -= v_[i];
    expect("reverse", dot(dx, u_), dot(w_, along_u));
    expect("reverse", dot(dx, v_), dot(w_, along_v));

    Pairs adjoints{}, seeds = paired(w_, u_);
    case_.reverse_pair(x_.data(), adjoints.data(), y.data(), seeds.data(), ring_);
    expect("first reverse lane", lane(adjoints, 0), dx);
    expect("second reverse lane", dot(lane(adjoints, 1), v_), dot(u_, along_v));
  }

  /// Each of these is a product with the Hessian of `w . y`.
  void check_second_order() {
    const auto slope = [&](const Numbers& at) { return gradient(at, w_); };
    const Numbers along_u = difference(u_, slope), along_v = difference(v_, slope);
    {
      Numbers dx{}, y{}, dy = w_;
      Pairs tdx{}, ty{}, tdy{};
      case_.forward_over_reverse(x_.data(), paired(u_, v_).data(), dx.data(), tdx.data(), y.data(),
                                 ty.data(), dy.data(), tdy.data(), ring_);
      expect("forward over reverse", lane(tdx, 0), along_u);
      expect("forward over reverse", lane(tdx, 1), along_v);
    }
    {
      Numbers ax{}, dx{}, adx = u_, y{}, ay{}, dy = w_, ady{};
      case_.reverse_over_reverse(x_.data(), ax.data(), dx.data(), adx.data(), y.data(), ay.data(),
                                 dy.data(), ady.data(), ring_);
      expect("reverse over reverse", ax, along_u);
    }
    Numbers ax{}, y{}, ay{};
    Pairs dy{}, ady = paired({}, w_);
    case_.reverse_over_forward(x_.data(), ax.data(), paired(u_, v_).data(), y.data(), ay.data(),
                               dy.data(), ady.data(), ring_);
    expect("reverse over forward", ax, along_v);
  }

  const Case& case_;
  Ring ring_;
  std::mt19937 random_;
  Numbers x_ = draw(), u_ = draw(), v_ = draw(), w_ = draw();
  bool is_right_ = true;
};

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  Ring ring{MPI_COMM_WORLD, 0, 0, 0, 0};
  MPI_Comm_rank(ring.comm, &ring.rank);
  MPI_Comm_size(ring.comm, &ring.size);
  ring.left = (ring.rank + ring.size - 1) % ring.size;
  ring.right = (ring.rank + 1) % ring.size;
  bool passes = ring.size <= most_ranks && !cases().empty();
  for (const Case& tested : cases()) {
    if (ring.rank == 0) std::puts(tested.name);
    std::fflush(stdout);
    passes &= Checker(tested, ring).passes();
  }
  MPI_Finalize();
  return passes ? 0 : 1;
}
