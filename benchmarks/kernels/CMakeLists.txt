# add_kernel_benchmark(<device> <source>...) makes the program kernels_<device>_benchmark. One of
# the sources defines device_under_test(), as for the tests.
function(add_kernel_benchmark device)
  add_kernel_timer(kernels_${device}_benchmark "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/kernels.cpp"
    ${ARGN})
endfunction()

function(add_kernel_timer name)
  add_executable(${name} ${ARGN})
  target_compile_features(${name} PRIVATE cxx_std_20)
  target_compile_options(${name} PRIVATE ${adjoin_warnings})
  target_include_directories(${name} PRIVATE "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../..")
  target_link_libraries(${name} PRIVATE Adjoin::tensor)
endfunction()

if(adjoin_tensor_has_cpu)
  add_kernel_benchmark(cpu ../../tests/kernels/cpu_device.cpp)

  # Debian's package file for oneDNN fails without OpenCL's headers, which this does not need.
  find_library(ADJOIN_DNNL_LIBRARY dnnl)
  find_file(ADJOIN_DNNL_VERSION_HEADER oneapi/dnnl/dnnl_version.h)
  if(ADJOIN_DNNL_LIBRARY AND ADJOIN_DNNL_VERSION_HEADER)
    file(STRINGS "${ADJOIN_DNNL_VERSION_HEADER}" is_dnnl_2 REGEX "define DNNL_VERSION_MAJOR +2$")
  endif()
  if(is_dnnl_2)
    add_kernel_timer(kernels_cpu_choices cpu_choices.cpp)
    target_link_libraries(kernels_cpu_choices PRIVATE "${ADJOIN_DNNL_LIBRARY}")
  else()
    message(STATUS "Skipping kernels_cpu_choices: oneDNN 2 (libdnnl-dev) was not found")
  endif()
endif()

add_subdirectory(cuda)
