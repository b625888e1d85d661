# Adds Adjoin::cuda and adjoin-cuda.pc to the package.

# Sets `folders` and `flags` to where the libraries of an imported target are, and their -l flags.
function(_adjoin_split_libraries target folders flags)
  set(libraries "")
  if(TARGET ${target})
    get_target_property(libraries ${target} INTERFACE_LINK_LIBRARIES)
    list(FILTER libraries EXCLUDE REGEX "^-")
  endif()
  list(TRANSFORM libraries REPLACE "/[^/]+$" "" OUTPUT_VARIABLE ${folders})
  list(REMOVE_DUPLICATES ${folders})
  list(TRANSFORM libraries REPLACE "^.*/" "-l:" OUTPUT_VARIABLE ${flags})
  return(PROPAGATE ${folders} ${flags})
endfunction()

_adjoin_split_libraries(Adjoin::cuda_libraries adjoin_cuda_folders cuda_flags)
_adjoin_split_libraries(Adjoin::cpu_libraries cpu_folders cpu_flags)
set(folders ${adjoin_cuda_folders} ${cpu_folders})
list(REMOVE_ITEM folders ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES})
list(TRANSFORM folders REPLACE ".+" "-L\"\\0\"")
# Only a program that makes a transform may depend on FFTW, which is under the GPL.
string(JOIN " " cuda_libs -ladjoin-cuda -ladjoin-tensor
  ${folders} -Xlinker --as-needed ${cuda_flags} ${cpu_flags})

_adjoin_package_library(cuda Cuda)
