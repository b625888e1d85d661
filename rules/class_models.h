// Models of the library's classes, other than std::vector and std::complex.
//
// The namespace `X_model` stands in for the members of the class `X`. Each function takes the
// object and then the member's parameters. The operators are `construct`, `destroy`, `assign_from`,
// `element`, `call`, `dereference`, `arrow` and `convert`.
#pragma once

#include "pointer_models.h"

#ifdef __ADJOIN__
#pragma adjoin_late_rules("function_object_model.h", std::function, std::bad_function_call)
#pragma adjoin_late_rules("algorithm_models.h", std::stable_sort)
#pragma adjoin_late_rules("optional_model.h", std::optional, std::nullopt)
#pragma adjoin_late_rules("map_model.h", std::map)
#pragma adjoin_late_rules("map_model.h", std::unordered_map)
#pragma adjoin_late_rules("eigen_factorizations.h", Eigen::PlainObjectBase)

// Adjoin reads Eigen's scalar code. These follow its choice of alignment, so layouts stay the same.
#pragma adjoin_define_after(EIGEN_IDEAL_MAX_ALIGN_BYTES, EIGEN_DONT_VECTORIZE)
#pragma adjoin_define_after(EIGEN_WORLD_VERSION, EIGEN_NO_DEBUG)
#pragma adjoin_define_after(EIGEN_ALLOCA)
#endif
