# The samples are timed against other tools, so they are tuned for this machine in any build type.
add_library(adjoin_sample_support STATIC support/flags.cpp support/timing.cpp)
target_include_directories(adjoin_sample_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_features(adjoin_sample_support PUBLIC cxx_std_20)
target_compile_options(adjoin_sample_support PUBLIC -O3 -march=native ${adjoin_warnings})

add_executable(relax relax.cpp)
target_compile_options(relax PRIVATE ${adjoin_warnings})
adjoin_differentiate(relax SOURCES relax.cpp)

add_executable(ocean ocean/main.cpp ocean/model.cpp)
target_link_libraries(ocean PRIVATE adjoin_sample_support)
adjoin_differentiate(ocean SOURCES ocean/model.cpp)

add_executable(batched_jacobian batched_jacobian/main.cpp batched_jacobian/model.cpp)
target_link_libraries(batched_jacobian PRIVATE adjoin_sample_support)
adjoin_differentiate(batched_jacobian SOURCES batched_jacobian/model.cpp)

add_executable(mlp_hessian mlp_hessian/main.cpp mlp_hessian/loops.cpp)
target_link_libraries(mlp_hessian PRIVATE adjoin_sample_support)
adjoin_differentiate(mlp_hessian SOURCES mlp_hessian/loops.cpp)

if(ADJOIN_BUILD_TESTS)
  enable_testing()
  add_subdirectory(${PROJECT_SOURCE_DIR}/tests/samples ${PROJECT_BINARY_DIR}/tests/samples)
endif()
