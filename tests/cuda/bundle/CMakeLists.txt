# The top of what scripts/gpu-bundle packs. It reuses the project's own lists, with sources that
# were generated beforehand in place of the transpiler.
cmake_minimum_required(VERSION 3.25)
project(AdjoinGpuBundle LANGUAGES CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(adjoin_warnings -Wall -Wextra)
set(ADJOIN_TENSOR_CPU OFF)
set(ADJOIN_BUILD_TESTS ON)

include(cmake/runtime.cmake)
include(cmake/tensor.cmake)
include(cmake/cuda.cmake)
include(cmake/cuda_language.cmake)
if(NOT adjoin_has_nvcc)
  message(FATAL_ERROR "Found no working nvcc (set CUDAToolkit_ROOT or CMAKE_CUDA_HOST_COMPILER)")
endif()
add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:--threads=0>)  # For all architectures at once.

find_package(Python3 3.10 QUIET COMPONENTS Interpreter)
if(NOT Python3_FOUND)
  message(WARNING "The samples' digests will not be checked: Python 3.10 or later was not found")
endif()

function(adjoin_differentiate target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;OPTIONS")
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES Adjoin::runtime)
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES Adjoin::runtime)
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY "${PROJECT_SOURCE_DIR}" OUTPUT_VARIABLE name)
    # The generated file includes its source.
    set_source_files_properties("${source}" TARGET_DIRECTORY ${target}
      PROPERTIES HEADER_FILE_ONLY TRUE)
    target_sources(${target} PRIVATE "${PROJECT_SOURCE_DIR}/generated/${target}/${name}")
  endforeach()
endfunction()

enable_testing()
add_subdirectory(samples/support)
include(kernels.cmake)

add_custom_target(tensors_stage)
add_custom_target(networks_stage)
if(TARGET Adjoin::cuda)
  include(tensors.cmake)
else()
  message(WARNING "Skipping the stages 'tensors' and 'networks': ${adjoin_cuda_problem}")
endif()

add_custom_target(chosen_stages)
add_dependencies(chosen_stages find_gpu)
foreach(stage IN LISTS BUNDLE_STAGES)
  add_dependencies(chosen_stages ${stage}_stage)
endforeach()
