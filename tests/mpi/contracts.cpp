// What a derivative that communicates asks of its caller, and how it says so at run time.
#include <adjoin/adjoin.h>
#include <adjoin/mpi.h>

#include <cstdio>
#include <string>

double square_of_left(double x, int left, int right, int tag, MPI_Datatype type, MPI_Comm comm) {
  double got = 0;
  MPI_Request request;
  MPI_Irecv(&got, 1, type, left, tag, comm, &request);
  MPI_Send(&x, 1, type, right, 5, comm);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  return got * got;
}
ADJOIN_GRADIENT(square_of_left, x)
double square_of_left_grad(double x, double& dx, int left, int right, int tag, MPI_Datatype type,
                           MPI_Comm comm);

double reduced(double x, MPI_Op op) {
  double result = 0;
  MPI_Allreduce(&x, &result, 1, MPI_DOUBLE, op, MPI_COMM_WORLD);
  return result;
}
ADJOIN_GRADIENT(reduced, x)
double reduced_grad(double x, double& dx, MPI_Op op);
ADJOIN_PULLBACK(reduced, x, return)
adjoin::Pullback reduced_pullback(double x, double& dx, MPI_Op op, const double& seed);

void abandon(const double* x, MPI_Request* request) {
  MPI_Isend(x, 1, MPI_DOUBLE, 0, 0, MPI_COMM_SELF, request);
}
ADJOIN_FORWARD(abandon, x)
void abandon_forward(const double* x, const double* dx, MPI_Request* request);

namespace {

int failures = 0;

void expect(bool holds, const char* what) {
  if (!holds) std::printf("failed: %s\n", what);
  failures += holds ? 0 : 1;
}

template <class Call>
void expect_error(const char* text, Call call) {
  std::string message;
  try {
    call();
  } catch (const adjoin::Error& error) {
    message = error.what();
  }
  expect(message.find(text) != std::string::npos, text);
}

void check_messages(int rank, int size) {
  const int left = (rank + size - 1) % size;
  const int right = (rank + 1) % size;
  const auto slope = [&](int tag, MPI_Datatype type, MPI_Comm comm) {
    double dx = 0;
    square_of_left_grad(rank + 1, dx, left, right, tag, type, comm);
    return dx;
  };
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  expect_error("use MPI_DOUBLE", [&] { slope(5, MPI_LONG, comm); });
  expect_error("adjoin::mpi::prepare", [&] { slope(MPI_ANY_TAG, MPI_DOUBLE, comm); });
  expect(slope(5, MPI_DOUBLE, comm) == 2 * (rank + 1), "a datatype that is chosen at run time");
  for (MPI_Comm each : {comm, MPI_COMM_WORLD}) {
    adjoin::mpi::prepare(each);
    expect(slope(MPI_ANY_TAG, MPI_DOUBLE, each) == 2 * (rank + 1), "a pending MPI_ANY_TAG");
  }
  MPI_Comm_free(&comm);
}

void check_reductions(int rank, int size) {
  double dx = 0;
  expect_error("use MPI_SUM", [&] { reduced_grad(1, dx, MPI_PROD); });
  reduced_grad(1, dx, MPI_SUM);
  expect(dx == size, "every rank's seed counts");
  dx = 0;
  reduced_grad(1, dx, MPI_MAX);
  expect(dx == (rank == 0 ? size : 0), "the lowest rank wins a tie");
  dx = 0;
  const double seed = rank == 0 ? 1 : 0;
  reduced_pullback(1, dx, MPI_SUM, seed)();
  expect(dx == 1, "a pullback that one rank seeds");
}

void check_abandoned_request() {
  const double x = 1;
  double got = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  expect_error("must be completed", [&] { abandon_forward(&x, &x, &request); });
  MPI_Recv(&got, 1, MPI_DOUBLE, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  check_messages(rank, size);
  check_reductions(rank, size);
  check_abandoned_request();
  MPI_Finalize();
  return failures == 0 ? 0 : 1;
}
