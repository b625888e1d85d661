// Rules for Open MPI, read after an input that declares it. The models in mpi_models.h turn MPI's
// calls into those of <adjoin/mpi.h>, whose derivatives are `put`, `take` and `exchange`.
//
// No rule asks `has_derivative` before it communicates: the other rank may have one.
#pragma once

#include <adjoin/adjoin.h>
#include <adjoin/mpi.h>

#include <vector>

namespace adjoin::detail::mpi_rules {

using namespace adjoin::mpi;

template <class Real>
void clear(Real* numbers, std::int64_t count) {
  for (std::int64_t i = 0; i < count; ++i) numbers[i] = 0;
}

// A tangent leaves as its send begins, and is taken once its receive has ended. An adjoint goes
// back between the same two points, so it never waits for more than the primal's order implies.

ADJOIN_FORWARD_RULE(adjoin::mpi::send, x[count])
template <class Real>
Message send_tangent(const Real* x, const Real* d_x, int count, MPI_Datatype type, int destination,
                     int tag, MPI_Comm comm) {
  const Message message = adjoin::mpi::send(x, count, type, destination, tag, comm);
  put(message, d_x);
  return message;
}

ADJOIN_FORWARD_RULE(adjoin::mpi::start_send, x[count])
template <class Real>
Pending start_send_tangent(const Real* x, const Real* d_x, int count, MPI_Datatype type,
                           int destination, int tag, MPI_Comm comm) {
  const Pending pending = start_send(x, count, type, destination, tag, comm);
  put(pending.message, d_x);
  return pending;
}

ADJOIN_FORWARD_RULE(adjoin::mpi::receive, x[capacity])
template <class Real>
Message receive_tangent(Real* x, Real* d_x, int capacity, MPI_Datatype type, int source, int tag,
                        MPI_Comm comm, MPI_Status* status) {
  const Message message = receive(x, capacity, type, source, tag, comm, status);
  clear(d_x, message.count);
  take(message, d_x);
  return message;
}

ADJOIN_FORWARD_RULE(adjoin::mpi::finish_receive, x[pending.capacity])
template <class Real>
Message finish_receive_tangent(Pending pending, Real* x, Real* d_x, MPI_Status* status) {
  const Message message = finish_receive(pending, x, status);
  clear(d_x, message.count);
  take(message, d_x);
  return message;
}

// put and take are each other's transposes.

ADJOIN_FORWARD_RULE(adjoin::mpi::put, x[message.count])
template <class Real>
void put_tangent(Message message, const Real* x, const Real* d_x) {
  put(message, x);
  put(message, d_x);
}

ADJOIN_REVERSE_RULE(adjoin::mpi::put, x[message.count])
template <class Real>
void put_adjoint(Message message, [[maybe_unused]] const Real* x, Real* d_x) {
  take(transposed(message), d_x);
}

ADJOIN_FORWARD_RULE(adjoin::mpi::take, x[message.count])
template <class Real>
void take_tangent(Message message, Real* x, Real* d_x) {
  take(message, x);
  take(message, d_x);
}

ADJOIN_REVERSE_RULE(adjoin::mpi::take, x[message.count])
template <class Real>
void take_adjoint(Message message, [[maybe_unused]] Real* x, Real* d_x) {
  put(transposed(message), d_x);
}

ADJOIN_FORWARD_RULE(adjoin::mpi::exchange, in[collective.inputs], out[collective.outputs])
template <class Real>
void exchange_tangent(Collective collective, const Real* in, const Real* d_in, Real* out,
                      Real* d_out) {
  adjoin::mpi::exchange(collective, in, out);
  adjoin::mpi::exchange(collective, d_in, d_out);
}

ADJOIN_REVERSE_RULE(adjoin::mpi::exchange, in[collective.inputs], out[collective.outputs])
template <class Real>
void exchange_adjoint(Collective collective, [[maybe_unused]] const Real* in, Real* d_in,
                      [[maybe_unused]] Real* out, Real* d_out) {
  std::vector<Real> returned(collective.inputs);
  adjoin::mpi::exchange(transposed(collective), d_out, returned.data());
  clear(d_out, collective.outputs);  // First, as `in` may lie in `out`.
  if (!has_derivative(d_in)) return;
  for (std::int64_t i = 0; i < collective.inputs; ++i) d_in[i] += returned[i];
}

ADJOIN_FORWARD_RULE(adjoin::mpi::find_winners, in[collective.inputs])
template <class Real>
void find_winners_tangent(Collective collective, MPI_Op op, const Real* in, const Real* /*d_in*/,
                          int* wins) {
  find_winners(collective, op, in, wins);
}

}  // namespace adjoin::detail::mpi_rules

#include "mpi_models.h"
