# Finds Open MPI for the tests and the sample. Adjoin itself needs only the user's <mpi.h>.
include(CheckCXXSymbolExists)

function(adjoin_find_open_mpi)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI QUIET COMPONENTS CXX)
  if(MPI_CXX_FOUND AND MPIEXEC_EXECUTABLE)
    set(CMAKE_REQUIRED_LIBRARIES MPI::MPI_CXX)
    set(CMAKE_REQUIRED_QUIET ON)
    check_cxx_symbol_exists(OPEN_MPI mpi.h adjoin_has_open_mpi)
  endif()
  if(NOT adjoin_has_open_mpi)
    message(STATUS "Skipping the MPI tests and the sample ocean_mpi: "
      "Open MPI (libopenmpi-dev, openmpi-bin) was not found")
  endif()
endfunction()

if(ADJOIN_BUILD_TESTS OR ADJOIN_BUILD_SAMPLES)
  adjoin_find_open_mpi()
endif()

# Starts ranks on this machine alone, which talk through shared memory and give way while they wait.
# The number of ranks comes next.
set(adjoin_mpirun "${MPIEXEC_EXECUTABLE}" --oversubscribe --allow-run-as-root --bind-to none
  --mca pml ob1 --mca btl self,vader --mca btl_vader_single_copy_mechanism none
  --mca oob_tcp_if_include lo --mca mpi_yield_when_idle 1 -n)
