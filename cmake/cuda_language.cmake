# Enables CMake's CUDA language in the folder that includes this, with the nvcc that cuda.cmake
# found, and sets `adjoin_has_nvcc`. Differentiated kernels need no cuDNN, so neither does this.
set(adjoin_has_nvcc FALSE)
if(NOT ADJOIN_CUDA OR NOT CUDAToolkit_NVCC_EXECUTABLE)
  return()
endif()

if(NOT DEFINED CMAKE_CUDA_COMPILER)
  if(TARGET Adjoin::cuda)  # Then it has been tried already.
    set(CMAKE_CUDA_COMPILER "${CUDAToolkit_NVCC_EXECUTABLE}" CACHE FILEPATH "The CUDA compiler")
  else()
    set(ENV{CUDACXX} "${CUDAToolkit_NVCC_EXECUTABLE}")
    if(CMAKE_CUDA_HOST_COMPILER)
      set(ENV{CUDAHOSTCXX} "${CMAKE_CUDA_HOST_COMPILER}")
    endif()
    include(CheckLanguage)
    check_language(CUDA)
  endif()
endif()
if(NOT CMAKE_CUDA_COMPILER)
  return()
endif()

set(CMAKE_CUDA_ARCHITECTURES ${ADJOIN_CUDA_ARCHITECTURES})
list(TRANSFORM CMAKE_CUDA_ARCHITECTURES APPEND -real)
list(TRANSFORM CMAKE_CUDA_ARCHITECTURES REPLACE -real "" AT -1)  # The last also as PTX.
set(CMAKE_CUDA_STANDARD 17)
enable_language(CUDA)
set(adjoin_has_nvcc TRUE)
