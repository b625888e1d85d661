# Each .cu file is a program whose derivatives run under the executor. The GPU bundle runs the same
# programs on a GPU.
if(NOT TARGET adjoin_executor)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cu)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM stem)
  string(REGEX REPLACE "_test$" "" name ${stem})
  add_executed_program(gpu_${name} SOURCES ${source} DIFFERENTIATE OPTIONS --verify
    FLAGS "-I${PROJECT_SOURCE_DIR}/tests/cases")
  add_test(NAME gpu.${name} COMMAND gpu_${name})
endforeach()

if(Python3_FOUND)
  get_target_property(compiler adjoin_executor COMPILER_SCRIPT)
  foreach(name generated refusals)
    add_test(NAME gpu.${name} COMMAND Python3::Interpreter -B -m unittest gpu/test_${name}.py
      WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/..")
    set_tests_properties(gpu.${name} PROPERTIES ENVIRONMENT
      "ADJOIN_BUILD_DIR=${PROJECT_BINARY_DIR};ADJOIN_NVCC=${CUDAToolkit_NVCC_EXECUTABLE};ADJOIN_CUDA_CPU=${compiler}")
  endforeach()
endif()
