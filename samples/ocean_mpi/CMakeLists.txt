if(NOT adjoin_has_open_mpi)
  return()
endif()

add_executable(ocean_mpi main.cpp model.cpp traffic.cpp)
set_target_properties(ocean_mpi PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/samples")
target_link_libraries(ocean_mpi PRIVATE adjoin_sample_support MPI::MPI_CXX)
adjoin_differentiate(ocean_mpi SOURCES model.cpp)
