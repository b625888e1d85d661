add_subdirectory(kernels)

# Every version gets the same flags, in any build type.
set(benchmark_flags -O3 -march=native -fopenmp-simd ${adjoin_warnings})

add_executable(style_benchmarks styles/main.cpp styles/objects.cpp styles/pointers.cpp)
target_compile_features(style_benchmarks PRIVATE cxx_std_20)
target_compile_options(style_benchmarks PRIVATE ${benchmark_flags})
adjoin_differentiate(style_benchmarks SOURCES styles/objects.cpp styles/pointers.cpp)
if(ADJOIN_BUILD_TESTS)
  enable_testing()
  add_test(NAME benchmarks.styles COMMAND style_benchmarks --check)
endif()

find_package(OpenMP QUIET COMPONENTS CXX)
if(OpenMP_CXX_FOUND)
  add_executable(thread_benchmarks threads/main.cpp threads/problems.cpp)
  target_compile_features(thread_benchmarks PRIVATE cxx_std_20)
  target_compile_options(thread_benchmarks PRIVATE ${benchmark_flags})
  target_link_libraries(thread_benchmarks PRIVATE OpenMP::OpenMP_CXX)
  adjoin_differentiate(thread_benchmarks SOURCES threads/problems.cpp)
  if(ADJOIN_BUILD_TESTS)
    add_test(NAME benchmarks.threads COMMAND thread_benchmarks --check)
  endif()
endif()

find_package(benchmark QUIET)
if(NOT benchmark_FOUND)
  return()
endif()

foreach(problem bundle elastic logistic mixture option particles pendulums recurrent spectral wave)
  list(APPEND primals problems/${problem}.cpp)
  list(APPEND manual_gradients problems/${problem}_manual.cpp)
endforeach()

add_executable(adjoin_benchmarks
  check.cpp heap.cpp main.cpp problem.cpp ${primals} ${manual_gradients})
target_compile_features(adjoin_benchmarks PRIVATE cxx_std_20)
target_compile_options(adjoin_benchmarks PRIVATE ${benchmark_flags})
target_link_libraries(adjoin_benchmarks PRIVATE benchmark::benchmark)
adjoin_differentiate(adjoin_benchmarks SOURCES ${primals})

if(ADJOIN_BUILD_TESTS)
  enable_testing()
  add_test(NAME benchmarks.check COMMAND adjoin_benchmarks --check)
endif()
