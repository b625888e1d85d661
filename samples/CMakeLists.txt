add_subdirectory(support)

add_executable(relax relax.cpp)
target_compile_options(relax PRIVATE ${adjoin_warnings})
adjoin_differentiate(relax SOURCES relax.cpp)

add_executable(ocean ocean/main.cpp ocean/model.cpp)
target_link_libraries(ocean PRIVATE adjoin_sample_support)
adjoin_differentiate(ocean SOURCES ocean/model.cpp)

add_executable(batched_jacobian batched_jacobian/main.cpp batched_jacobian/model.cpp)
target_link_libraries(batched_jacobian PRIVATE adjoin_sample_support)
adjoin_differentiate(batched_jacobian SOURCES batched_jacobian/model.cpp)

find_package(PkgConfig QUIET)
if(PkgConfig_FOUND)
  pkg_check_modules(sample_openblas QUIET IMPORTED_TARGET openblas)
endif()

set(mlp_models mlp_hessian/loops.cpp)
add_executable(mlp_hessian mlp_hessian/main.cpp)
target_link_libraries(mlp_hessian PRIVATE adjoin_sample_support)
if(sample_openblas_FOUND)
  list(APPEND mlp_models mlp_hessian/blas.cpp)
  target_compile_definitions(mlp_hessian PRIVATE MLP_HESSIAN_BLAS)
  target_link_libraries(mlp_hessian PRIVATE PkgConfig::sample_openblas)
else()
  message(STATUS "Building mlp_hessian without --blas: OpenBLAS (libopenblas-dev) was not found")
endif()
target_sources(mlp_hessian PRIVATE ${mlp_models})
adjoin_differentiate(mlp_hessian SOURCES ${mlp_models})

include(networks.cmake)

if(ADJOIN_BUILD_TESTS)
  enable_testing()
  add_subdirectory(${PROJECT_SOURCE_DIR}/tests/samples ${PROJECT_BINARY_DIR}/tests/samples)
endif()
