# Adjoin::cuda: the tensor kernels on cuDNN, cuBLAS and cuFFT, if those are found. Needs
# Adjoin::tensor.
option(ADJOIN_CUDA "Build the CUDA back end, if the toolkit and cuDNN are found" ON)
set(ADJOIN_CUDA_ARCHITECTURES "80;90" CACHE STRING "The GPUs to compile for; the last also as PTX")

set(adjoin_cuda_problem "ADJOIN_CUDA is off")
if(ADJOIN_CUDA)
  include("${CMAKE_CURRENT_LIST_DIR}/cuda_toolkit.cmake")
endif()
if(adjoin_cuda_problem)
  message(STATUS "Skipping the CUDA back end: ${adjoin_cuda_problem}")
  if(package_dir)
    # An earlier configuration may have left them.
    file(GLOB stale "${PROJECT_BINARY_DIR}/${package_dir}/AdjoinCuda*.cmake")
    if(stale)
      file(REMOVE ${stale})
    endif()
    # Derivatives of kernels need only the headers, so nvcc's users get their package regardless.
    _adjoin_package_pc_file(cuda)
  endif()
  return()
endif()

block()
  cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH root)

  # Apart from the library, so that the tests can link it to an emulation as well.
  set(sources convolver descriptors gpu managed_heap multiplier options queue status transformer
    workers)
  list(TRANSFORM sources REPLACE ".+" "${root}/runtime/tensor/cuda/\\0.cpp")
  add_library(adjoin_cuda_host OBJECT EXCLUDE_FROM_ALL ${sources})
  set_target_properties(adjoin_cuda_host PROPERTIES CXX_STANDARD 17 POSITION_INDEPENDENT_CODE ON)
  target_include_directories(adjoin_cuda_host PUBLIC "${root}")
  target_include_directories(adjoin_cuda_host SYSTEM PUBLIC ${adjoin_cuda_includes})
  target_compile_options(adjoin_cuda_host PRIVATE ${adjoin_warnings})
  target_link_libraries(adjoin_cuda_host PUBLIC Adjoin::runtime)

  # A command, since enabling CMake's CUDA language here would oblige a parent project to do so.
  set(codes "")
  foreach(architecture IN LISTS ADJOIN_CUDA_ARCHITECTURES)
    list(APPEND codes -gencode=arch=compute_${architecture},code=sm_${architecture})
  endforeach()
  list(GET ADJOIN_CUDA_ARCHITECTURES -1 newest)
  list(APPEND codes -gencode=arch=compute_${newest},code=compute_${newest})
  set(source "${root}/runtime/tensor/cuda/launch.cu")
  set(kernels "${CMAKE_CURRENT_BINARY_DIR}/adjoin_cuda_kernels.o")
  add_custom_command(OUTPUT "${kernels}"
    COMMAND ${adjoin_nvcc} ${codes} -O2 -Xcompiler=-fPIC,-Wall,-Wextra
      $<$<BOOL:${ADJOIN_WERROR}>:-Werror=all-warnings> "-I${root}" "-I${root}/runtime/include"
      -MMD -MF "${kernels}.d" -c "${source}" -o "${kernels}"
    DEPENDS "${source}" DEPFILE "${kernels}.d"
    COMMENT "Compiling the CUDA kernels" VERBATIM COMMAND_EXPAND_LISTS)

  add_library(adjoin_cuda STATIC $<TARGET_OBJECTS:adjoin_cuda_host> "${kernels}")
  add_library(Adjoin::cuda ALIAS adjoin_cuda)
  set_target_properties(adjoin_cuda PROPERTIES EXPORT_NAME cuda OUTPUT_NAME adjoin-cuda
    ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib" LINKER_LANGUAGE CXX)
  if(NOT PROJECT_IS_TOP_LEVEL AND NOT ADJOIN_INSTALL)
    set_target_properties(adjoin_cuda PROPERTIES EXCLUDE_FROM_ALL TRUE)
  endif()
  target_link_libraries(adjoin_cuda PUBLIC Adjoin::tensor PRIVATE Adjoin::cuda_libraries)

  if(package_dir)
    include("${CMAKE_CURRENT_LIST_DIR}/cuda_package.cmake")
  endif()
endblock()
