// link: lapacke
#include <adjoin/adjoin.h>
#include <lapacke.h>

double pivot(double x) {
  double a[4] = {x, 1, 2, 3};
  lapack_int pivots[2];
  LAPACKE_dgetrf(LAPACK_COL_MAJOR, 2, 2, a, 2, pivots);  // error: LAPACKE_dgetrf
  return a[3];
}

ADJOIN_GRADIENT(pivot, x)
double pivot_gradient(double x, double& d_x);
