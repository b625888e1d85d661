include(../../cmake/cuda_language.cmake)
if(NOT adjoin_has_nvcc)
  return()
endif()

add_executable(ocean_cuda model.cu $<TARGET_OBJECTS:ocean_main>)
set_target_properties(ocean_cuda PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/samples")
# Its flags are for the C++ compiler.
target_link_libraries(ocean_cuda PRIVATE $<LINK_ONLY:adjoin_sample_support>)
adjoin_differentiate(ocean_cuda SOURCES model.cu)
