#include "programs.h"

#include <gtest/gtest.h>

void multiply(const double* m, const double* x, double* y) {
  for (int i = 0; i < 2; ++i) y[i] = m[2 * i] * x[0] + m[2 * i + 1] * x[1];
}

// b^T a^-1 b has the gradients 2 s and -s s^T, where a s = b.
TEST(BlasProgram, FactorsInPlace) {
  double a[] = {4, 1, -1, 1, 3, 0.5, -1, 0.5, 2}, d_a[9] = {}, b[3] = {}, d_b[3] = {};
  const double s[] = {0.5, -1.5, 2};
  for (int i = 0; i < 9; ++i) b[i % 3] += a[i] * s[i / 3];
  inverse_form_gradient(a, d_a, b, d_b, 3);
  for (int i = 0; i < 3; ++i) {
    EXPECT_NEAR(d_b[i], 2 * s[i], 1e-13);
    // The lower triangle stands for both.
    for (int j = 0; j < 3; ++j)
      EXPECT_NEAR(d_a[3 * j + i], (i < j ? 0 : i == j ? -1 : -2) * s[i] * s[j], 1e-13);
  }
}

TEST(BlasProgram, PrefersTheUsersRule) {
  float x[] = {1, 2}, d_x[2] = {};
  EXPECT_EQ(square_gradient(x, d_x, 2), 5);
  EXPECT_EQ(d_x[0], 15);
  EXPECT_EQ(d_x[1], 0);
}

TEST(BlasProgram, TransposesCallsInAForwardRule) {
  const double m[] = {1, 2, -3, 0.5}, x[] = {2, -4}, y[] = {-6, -8};
  double d_m[4] = {}, d_x[2] = {};
  EXPECT_EQ(squared_image_gradient(m, d_m, x, d_x), 100);
  for (int i = 0; i < 4; ++i) EXPECT_EQ(d_m[i], 2 * y[i / 2] * x[i % 2]);
  for (int j = 0; j < 2; ++j) EXPECT_EQ(d_x[j], 2 * (y[0] * m[j] + y[1] * m[2 + j]));
}
