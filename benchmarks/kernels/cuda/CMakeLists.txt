include(../../../cmake/cuda_language.cmake)
if(NOT adjoin_has_nvcc)
  return()
endif()

add_executable(kernel_gradients main.cu)
adjoin_differentiate(kernel_gradients SOURCES main.cu)

if(ADJOIN_BUILD_TESTS)
  add_test(NAME benchmarks.kernel_gradients.cuda COMMAND kernel_gradients --check)
  set_tests_properties(benchmarks.kernel_gradients.cuda PROPERTIES
    LABELS "cuda;kernels" SKIP_RETURN_CODE 77)
endif()
if(TARGET adjoin_executor)
  add_executed_program(kernel_gradients_executed SOURCES main.cu DIFFERENTIATE)
  add_test(NAME benchmarks.kernel_gradients.executed COMMAND kernel_gradients_executed --check)
endif()
