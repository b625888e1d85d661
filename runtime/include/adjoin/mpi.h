// What derivatives of code that uses Open MPI call. One thread at a time may be in these functions.
#pragma once

#include <adjoin/annotations.h>
#include <adjoin/lanes.h>
#include <mpi.h>

#include <cstdint>

namespace adjoin::mpi {

/// Gives the derivatives of `comm`'s messages a communicator of their own, where no wildcard can
/// catch them. It is collective, and must be called outside any derivative.
inline void prepare(MPI_Comm comm);

/// Names one message. Its sender and its receiver arrive at the same `tag` and `serial`.
struct ADJOIN_DETAIL_VALUE Message {
  MPI_Comm comm;
  std::uint64_t serial;  // How many with this tag went the same way before it.
  int peer;
  int tag;
  int count;     // The numbers that it really holds.
  bool returns;  // It goes from the receiver to the sender.
};

/// A send or a receive that has begun.
struct ADJOIN_DETAIL_VALUE Pending {
  MPI_Request request;
  Message message;  // Of a send.
  int slot;         // Of a receive, among those that are pending; -1 if no number can arrive.
  int capacity;
};

template <class Real>
Message send(const Real* numbers, int count, MPI_Datatype type, int destination, int tag,
             MPI_Comm comm);
template <class Real>
Message receive(Real* numbers, int capacity, MPI_Datatype type, int source, int tag, MPI_Comm comm,
                MPI_Status* status);

// MPI works on a copy meanwhile, so the user's buffer is touched only in a call that is given it.
template <class Real>
Pending start_send(const Real* numbers, int count, MPI_Datatype type, int destination, int tag,
                   MPI_Comm comm);
inline Pending start_receive(int real_size, int capacity, MPI_Datatype type, int source, int tag,
                             MPI_Comm comm);
template <class Real>
Message finish_receive(Pending pending, Real* numbers, MPI_Status* status);

__attribute__((const)) inline MPI_Request request_of(Pending pending);
/// Its slot is -1 unless `request` is a receive of numbers of this size.
inline Pending find_receive(int real_size, MPI_Request request);
/// Completes any other request, and returns what MPI leaves of it.
inline MPI_Request wait(MPI_Request request, MPI_Status* status);

/// Waits for a message of any tag that is not a derivative, and says whose it is.
inline Message await_any_tag(int source, MPI_Comm comm);
/// Throws `Error` if a wildcard tag on `comm` could match a derivative.
inline void check_prepared(MPI_Comm comm);

/// Sends a derivative of `message`, without waiting. Those of one message keep their order.
template <class Real>
void put(Message message, const Real* numbers);
/// Waits for the next derivative of `message`, and adds it to `numbers`.
template <class Real>
void take(Message message, Real* numbers);

inline Message transposed(Message message) noexcept;

/// Waits until every derivative has left. Throws `Error` if a request is still pending.
inline void finish();

enum class Pattern : std::uint8_t {
  Broadcast,
  Reduce,
  Allreduce,
  Gather,
  Scatter,
  Allgather,
  ReduceScatter,
};

/// A collective operation, as a linear map from all ranks' inputs to all ranks' outputs.
struct ADJOIN_DETAIL_VALUE Collective {
  MPI_Comm comm;
  Pattern pattern;
  int root;
  int count;                     // For one rank.
  std::int64_t inputs, outputs;  // On this rank.
  std::int64_t own;              // Where this rank's block is in the output of a gather.
};

/// Checks those of the arguments that matter on this rank.
inline Collective describe(Pattern pattern, int real_size, bool in_place, int send_count,
                           MPI_Datatype send_type, int receive_count, MPI_Datatype receive_type,
                           int root, MPI_Comm comm);
inline Collective transposed(Collective collective) noexcept;

/// Overwrites `out`, which may overlap `in`. A reduction sums.
template <class Real>
void exchange(Collective collective, const Real* in, Real* out);

/// Says for each of `in` whether this is the lowest rank that has the MPI_MAX or MPI_MIN.
template <class Real>
void find_winners(Collective collective, MPI_Op op, const Real* in, int* wins);

}  // namespace adjoin::mpi

namespace adjoin::batched {

// All lanes travel together, yet the other rank may put or take them one at a time.
template <class Real, int Width>
void put(mpi::Message message, const Lanes<Real, Width>* numbers);
template <class Real, int Width>
void take(mpi::Message message, Lanes<Real, Width>* numbers);

}  // namespace adjoin::batched

// Adjoin keeps calls of these functions as they are, so it is not shown their bodies.
#ifndef __ADJOIN__
#include <adjoin/mpi/collectives.h>
#include <adjoin/mpi/messages.h>
#endif
