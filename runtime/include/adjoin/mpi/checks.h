// What is checked of MPI's arguments and results.
#pragma once

#include <adjoin/checks.h>
#include <mpi.h>

#include <string>

namespace adjoin::detail::mpi {

/// A derivative cannot go on without a message, whatever the communicator's error handler says.
inline void check(int code) {
  if (code == MPI_SUCCESS) return;
  char text[MPI_MAX_ERROR_STRING];
  int length = 0;
  MPI_Error_string(code, text, &length);
  throw Error("MPI failed in a derivative: " + std::string(text));
}

inline MPI_Datatype datatype_of_size(int real_size) {
  return real_size == sizeof(float) ? MPI_FLOAT : MPI_DOUBLE;
}

inline void check_numbers(int real_size, int count, MPI_Datatype type) {
  if (count < 0) throw Error("the count of an MPI message is negative");
  if (type != datatype_of_size(real_size))
    throw Error(
        "cannot differentiate this MPI datatype: use MPI_DOUBLE for a 'double*', and MPI_FLOAT "
        "for a 'float*'");
}

}  // namespace adjoin::detail::mpi
