#include "model.h"

#include <adjoin/adjoin.h>

namespace bundle {

ADJOIN_JACOBIAN(reproject<double>, camera[camera_size], point[point_size], residual[residual_size])
void reproject_jacobian(const double* camera, const double* point, const double* observed,
                        double* residual, double* jacobian);

}  // namespace bundle
