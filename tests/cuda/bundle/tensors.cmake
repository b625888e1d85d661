# The tensors' CUDA back end, and the two networks on it.
set(CMAKE_CXX_FLAGS_RELEASE -O1)  # The tests take far longer to compile than to run.
add_library(gtest STATIC googletest/src/gtest-all.cc)
target_include_directories(gtest SYSTEM PUBLIC googletest/include PRIVATE googletest)
target_link_libraries(gtest PUBLIC -pthread)
add_library(gtest_main STATIC googletest/src/gtest_main.cc)
target_link_libraries(gtest_main PUBLIC gtest)
add_library(GTest::gtest ALIAS gtest)
add_library(GTest::gtest_main ALIAS gtest_main)
include(GoogleTest)

include(contents.cmake)
foreach(suite IN LISTS bundle_suites)
  add_subdirectory(${suite})
endforeach()
add_dependencies(tensors_stage cuda_programs)

include(samples/networks.cmake)
if(Python3_FOUND)
  include(tests/samples/devices.cmake)
  add_test(NAME networks COMMAND Python3::Interpreter -B
    "${PROJECT_SOURCE_DIR}/tests/samples/time_networks.py"
    $<TARGET_FILE:lenet_penalty> $<TARGET_FILE:fno>)
  set_tests_properties(networks PROPERTIES LABELS networks SKIP_RETURN_CODE 77)
  add_dependencies(networks_stage lenet_penalty fno)
endif()
foreach(benchmark IN LISTS bundle_benchmarks)
  add_test(NAME ${benchmark} COMMAND ${benchmark})
  set_tests_properties(${benchmark} PROPERTIES LABELS networks SKIP_RETURN_CODE 77)
  add_dependencies(networks_stage ${benchmark})
endforeach()
