#include <adjoin/adjoin.h>

__global__ void scale(double* x, double* work, double a) { x[0] *= work[0] = a; }
__device__ double twice(double x) { return 2 * x; }

ADJOIN_REVERSE(scale, x)
void on_host(double* x, double* dx, double* work, double a);  // error: must be a __global__
ADJOIN_GRADIENT(twice, x)
double twice_grad(double x, double& dx);  // error: must be a __device__
ADJOIN_REVERSE(scale, a)
__global__ void by_reference(double*, double*, double, double& da);  // error: 'double \*'
ADJOIN_JACOBIAN(scale, a, x[1])
__global__ void driver(double*, double*, double, double*);  // error: for the device
ADJOIN_REVERSE(scale, x, scratch(work[1]))
__global__ void scratch(double*, double*, double*, double);  // error: cannot make a shadow
