if(NOT adjoin_has_open_mpi)
  return()
endif()

set(CMAKE_CXX_FLAGS_RELEASE -O1)  # These take far longer to compile than to run.
add_executable(mpi_derivatives derivatives.cpp point_to_point.cpp collectives.cpp)
adjoin_differentiate(mpi_derivatives SOURCES point_to_point.cpp collectives.cpp OPTIONS --verify)
add_executable(mpi_contracts contracts.cpp)
adjoin_differentiate(mpi_contracts SOURCES contracts.cpp OPTIONS --verify)

foreach(program derivatives contracts)
  target_compile_options(mpi_${program} PRIVATE ${adjoin_warnings})
  target_link_libraries(mpi_${program} PRIVATE MPI::MPI_CXX)
  foreach(ranks 1 2 3 4)
    add_test(NAME mpi.${program}-${ranks}
      COMMAND ${adjoin_mpirun} ${ranks} $<TARGET_FILE:mpi_${program}>)
    set_tests_properties(mpi.${program}-${ranks} PROPERTIES TIMEOUT 300)  # A fault is a deadlock.
  endforeach()
endforeach()

if(Python3_FOUND)
  add_test(NAME mpi.refusals COMMAND Python3::Interpreter -B -m unittest mpi/test_mpi_refusals.py
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}/tests")
  get_target_property(includes MPI::MPI_CXX INTERFACE_INCLUDE_DIRECTORIES)
  list(JOIN includes ":" includes)
  set_tests_properties(mpi.refusals PROPERTIES
    ENVIRONMENT "ADJOIN_BUILD_DIR=${PROJECT_BINARY_DIR};MPI_INCLUDE_DIRS=${includes}")
endif()

if(Python3_FOUND AND ADJOIN_BUILD_SAMPLES)
  foreach(ranks 1 2 4)
    add_test(NAME mpi.ocean-${ranks} COMMAND Python3::Interpreter
      "${CMAKE_CURRENT_SOURCE_DIR}/check_ocean.py" $<TARGET_FILE:ocean>
      ${adjoin_mpirun} ${ranks} $<TARGET_FILE:ocean_mpi>)
    set_tests_properties(mpi.ocean-${ranks} PROPERTIES TIMEOUT 300)
  endforeach()
endif()
