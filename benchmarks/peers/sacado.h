// Gradients by Sacado's reverse mode, of the primals that are templates. Each returns the primal's
// value and adds its gradient to `d_x`. None is declared unless the build found Sacado.
#pragma once

#include <span>

#include "../problems/bundle.h"
#include "../problems/elastic.h"
#include "../problems/option.h"
#include "../problems/pendulums.h"
#include "../problems/spectral.h"

namespace benchmarks {

#ifdef BENCHMARKS_HAVE_SACADO
double sacado_grad(const bundle::Data& data, std::span<const double> x, double* d_x);
double sacado_grad(const elastic::Data& data, std::span<const double> x, double* d_x);
double sacado_grad(const option::Data& data, std::span<const double> x, double* d_x);
double sacado_grad(const pendulums::Data& data, std::span<const double> x, double* d_x);
double sacado_grad(const spectral::Data& data, std::span<const double> x, double* d_x);
#endif

}  // namespace benchmarks
