#include "traffic.h"

#include <mpi.h>

#include <utility>

namespace {

ocean::Traffic traffic;

void count_message(int count, MPI_Datatype type, int peer) {
  if (peer == MPI_PROC_NULL) return;
  int size = 0;
  PMPI_Type_size(type, &size);
  traffic.messages += 1;
  traffic.bytes += static_cast<double>(count) * size;
}

}  // namespace

ocean::Traffic ocean::take_traffic() { return std::exchange(traffic, {}); }

int MPI_Send(const void* buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm) {
  count_message(count, datatype, dest);
  return PMPI_Send(buf, count, datatype, dest, tag, comm);
}

int MPI_Isend(const void* buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request* request) {
  count_message(count, datatype, dest);
  return PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
}

int MPI_Bcast(void* buffer, int count, MPI_Datatype datatype, int root, MPI_Comm comm) {
  traffic.collectives += 1;
  return PMPI_Bcast(buffer, count, datatype, root, comm);
}

int MPI_Reduce(const void* sendbuf, void* recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
               int root, MPI_Comm comm) {
  traffic.collectives += 1;
  return PMPI_Reduce(sendbuf, recvbuf, count, datatype, op, root, comm);
}
