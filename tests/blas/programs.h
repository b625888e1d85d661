#pragma once

#include <adjoin/adjoin.h>

/// |L^-1 b|^2 for the Cholesky factor L of the n x n matrix `a`, which is factored in place.
double inverse_form(double* a, const double* b, int n);
ADJOIN_GRADIENT(inverse_form, a, b)
double inverse_form_gradient(double* a, double* d_a, const double* b, double* d_b, int n);

/// x . x in single precision, whose rule the program replaces.
float square(const float* x, int n);
ADJOIN_GRADIENT(square, x)
float square_gradient(const float* x, float* d_x, int n);

/// The sum of the squares of m x, for a 2 x 2 matrix whose product has only a forward rule.
double squared_image(const double* m, const double* x);
ADJOIN_GRADIENT(squared_image, m, x)
double squared_image_gradient(const double* m, double* d_m, const double* x, double* d_x);
