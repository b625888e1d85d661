// Unconfigured, Sacado needs neither Kokkos nor Teuchos.
#define TRILINOS_NO_CONFIG_H

// It comes before the primals, since it overloads `std::sin` and the like, which they call.
#include <Sacado_No_Kokkos.hpp>
// Then the rest.
#include <cstddef>
#include <vector>

#include "sacado.h"

namespace benchmarks {
namespace {

using Real = Sacado::Rad::ADvar<double>;

/// Each call records the primal again, into the blocks that the one before it left.
template <class Data>
double gradient(Real (*primal)(const Data&, const Real*), const Data& data,
                std::span<const double> x, double* d_x) {
  const std::vector<Real> inputs(x.begin(), x.end());
  const Real result = primal(data, inputs.data());
  Real::Gradcomp();
  for (std::size_t i = 0; i < x.size(); ++i) d_x[i] += inputs[i].adj();
  return result.val();
}

}  // namespace

double sacado_grad(const bundle::Data& data, std::span<const double> x, double* d_x) {
  return gradient(bundle::error<Real>, data, x, d_x);
}

double sacado_grad(const elastic::Data& data, std::span<const double> x, double* d_x) {
  return gradient(elastic::energy<Real>, data, x, d_x);
}

double sacado_grad(const option::Data& data, std::span<const double> x, double* d_x) {
  return gradient(option::price<Real>, data, x, d_x);
}

double sacado_grad(const pendulums::Data& data, std::span<const double> x, double* d_x) {
  return gradient(pendulums::misfit<Real>, data, x, d_x);
}

double sacado_grad(const spectral::Data& data, std::span<const double> x, double* d_x) {
  return gradient(spectral::misfit<Real>, data, x, d_x);
}

}  // namespace benchmarks
