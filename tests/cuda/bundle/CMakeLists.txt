# The top of what scripts/gpu-bundle packs. It reuses the project's own lists, with sources that
# were generated beforehand in place of the transpiler.
cmake_minimum_required(VERSION 3.25)
project(AdjoinGpuBundle LANGUAGES CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(adjoin_warnings -Wall -Wextra)
set(ADJOIN_TENSOR_CPU OFF)

include(cmake/runtime.cmake)
include(cmake/tensor.cmake)
include(cmake/cuda.cmake)
if(NOT TARGET Adjoin::cuda)
  message(FATAL_ERROR "Cannot build the CUDA back end: ${adjoin_cuda_problem}")
endif()

set(CMAKE_CXX_FLAGS_RELEASE -O1)  # The tests take far longer to compile than to run.
add_library(gtest STATIC googletest/src/gtest-all.cc)
target_include_directories(gtest SYSTEM PUBLIC googletest/include PRIVATE googletest)
target_link_libraries(gtest PUBLIC -pthread)
add_library(gtest_main STATIC googletest/src/gtest_main.cc)
target_link_libraries(gtest_main PUBLIC gtest)
add_library(GTest::gtest ALIAS gtest)
add_library(GTest::gtest_main ALIAS gtest_main)
include(GoogleTest)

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
include(contents.cmake)
foreach(suite IN LISTS bundle_suites)
  add_subdirectory(${suite})
endforeach()
add_subdirectory(samples/support)
include(samples/networks.cmake)
find_package(Python3 3.10 QUIET COMPONENTS Interpreter)
if(Python3_FOUND)
  include(tests/samples/devices.cmake)
  add_test(NAME networks COMMAND Python3::Interpreter -B
    "${PROJECT_SOURCE_DIR}/tests/samples/time_networks.py"
    $<TARGET_FILE:lenet_penalty> $<TARGET_FILE:fno>)
  set_tests_properties(networks PROPERTIES LABELS benchmark SKIP_RETURN_CODE 77)
else()
  message(WARNING "The samples will not be checked or timed: Python 3.10 or later was not found")
endif()
foreach(benchmark IN LISTS bundle_benchmarks)
  add_test(NAME ${benchmark} COMMAND ${benchmark})
  set_tests_properties(${benchmark} PROPERTIES LABELS benchmark SKIP_RETURN_CODE 77)
  add_dependencies(cuda_programs ${benchmark})
endforeach()
