# Include suites.cmake, which adds this folder.
add_library(adjoin_cuda_test_settings INTERFACE)
target_compile_features(adjoin_cuda_test_settings INTERFACE cxx_std_20)
target_compile_options(adjoin_cuda_test_settings INTERFACE ${adjoin_warnings})
target_link_libraries(adjoin_cuda_test_settings INTERFACE adjoin_cuda_host)

# NVIDIA's libraries, on the CPU.
file(GLOB emulation CONFIGURE_DEPENDS emulation/*.cpp)
list(FILTER emulation EXCLUDE REGEX "/kernels\\.cpp$")
add_library(adjoin_emulation STATIC ${emulation})
target_compile_features(adjoin_emulation PUBLIC cxx_std_20)
target_compile_options(adjoin_emulation PRIVATE ${adjoin_warnings})
target_include_directories(adjoin_emulation PUBLIC "${PROJECT_SOURCE_DIR}")
target_include_directories(adjoin_emulation SYSTEM PUBLIC ${adjoin_cuda_includes})
target_link_libraries(adjoin_emulation PUBLIC Adjoin::runtime -pthread)

# What Adjoin::cuda is, with the emulation in place of NVIDIA's libraries.
add_library(adjoin_cuda_emulated STATIC emulation/kernels.cpp $<TARGET_OBJECTS:adjoin_cuda_host>)
target_link_libraries(adjoin_cuda_emulated
  PUBLIC Adjoin::tensor adjoin_emulation PRIVATE adjoin_cuda_test_settings)

function(add_cases name)
  add_library(${name} OBJECT ${ARGN})
  target_compile_options(${name} PRIVATE -O0)  # They take far longer to compile than to run.
  target_link_libraries(${name} PRIVATE adjoin_cuda_test_settings GTest::gtest)
endfunction()

add_cases(adjoin_cuda_test_main main.cpp)
add_cases(cuda_operations operations.cpp)

add_cases(cuda_device_cases device_test.cpp)
add_cuda_suite(backend cuda_device_cases cuda_operations)

add_cases(cuda_policy_cases policy_test.cpp)
add_cuda_program(policy emulated cuda_policy_cases cuda_operations)

add_cases(cuda_library_cases libraries_test.cpp)
add_executable(cuda_library_tests)
target_link_libraries(cuda_library_tests PRIVATE cuda_library_cases GTest::gtest_main Adjoin::cuda)
add_test(NAME cuda.libraries COMMAND cuda_library_tests)
set_tests_properties(cuda.libraries PROPERTIES LABELS cuda)
add_dependencies(cuda_programs cuda_library_tests)

add_executable(cuda_benchmark benchmark.cpp)
target_link_libraries(cuda_benchmark PRIVATE
  adjoin_cuda_test_settings cuda_operations Adjoin::cuda)

find_package(Python3 3.11 QUIET COMPONENTS Interpreter)
if(Python3_FOUND AND ADJOIN_INSTALL)
  foreach(name bundle packaging)
    add_test(NAME cuda.${name} COMMAND Python3::Interpreter -B -m unittest cuda/test_${name}.py
      WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/..")
    set_tests_properties(cuda.${name} PROPERTIES ENVIRONMENT
      "ADJOIN_BUILD_DIR=${PROJECT_BINARY_DIR};ADJOIN_NVCC=${CUDAToolkit_NVCC_EXECUTABLE}")
  endforeach()
endif()
