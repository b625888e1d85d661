// Collective operations as linear maps. All ranks come to them in one order, in either sweep, so
// their derivatives need no labels.
#pragma once

#include <adjoin/mpi.h>
#include <adjoin/mpi/checks.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>
#include <vector>

namespace adjoin::detail::mpi {

using adjoin::mpi::Pattern;

inline int rank_in(MPI_Comm comm) {
  int rank = 0;
  check(MPI_Comm_rank(comm, &rank));
  return rank;
}

/// How many blocks a rank gives and gets.
inline std::pair<int, int> blocks_of(Pattern pattern, bool is_root, bool in_place, int ranks) {
  switch (pattern) {
    case Pattern::Broadcast:
      return {is_root, !is_root};
    case Pattern::Reduce:
      return {1, is_root};
    case Pattern::Gather:
      return {1, is_root ? ranks : 0};
    case Pattern::Scatter:
      return {is_root ? ranks : 0, !in_place};
    case Pattern::Allgather:
      return {1, ranks};
    case Pattern::ReduceScatter:
      return {ranks, 1};
    case Pattern::Allreduce:
      break;
  }
  return {1, 1};
}

inline Pattern transposed(Pattern pattern) {
  for (const auto& [one, other] : {std::pair(Pattern::Broadcast, Pattern::Reduce),
                                   std::pair(Pattern::Gather, Pattern::Scatter),
                                   std::pair(Pattern::Allgather, Pattern::ReduceScatter)})
    if (pattern == one || pattern == other) return pattern == one ? other : one;
  return pattern;
}

/// `in` and `out` are apart. A root that gives or gets no block of its own is idle in that role.
template <class Real>
int run(const adjoin::mpi::Collective& c, const Real* in, Real* out) {
  MPI_Datatype type = datatype_of_size(sizeof(Real));
  switch (c.pattern) {
    case Pattern::Broadcast:
      if (c.inputs > 0) std::copy_n(in, c.outputs, out);
      return MPI_Bcast(c.inputs > 0 ? const_cast<Real*>(in) : out, c.count, type, c.root, c.comm);
    case Pattern::Reduce:
      if (c.inputs > 0) return MPI_Reduce(in, out, c.count, type, MPI_SUM, c.root, c.comm);
      std::fill_n(out, c.outputs, Real(0));
      return MPI_Reduce(MPI_IN_PLACE, out, c.count, type, MPI_SUM, c.root, c.comm);
    case Pattern::Gather:
      if (c.inputs == 0) std::fill_n(out, c.outputs, Real(0));
      return MPI_Gather(c.inputs > 0 ? in : MPI_IN_PLACE, c.count, type, out, c.count, type, c.root,
                        c.comm);
    case Pattern::Scatter:
      return MPI_Scatter(in, c.count, type, c.outputs > 0 ? out : MPI_IN_PLACE, c.count, type,
                         c.root, c.comm);
    case Pattern::Allgather:
      return MPI_Allgather(in, c.count, type, out, c.count, type, c.comm);
    case Pattern::ReduceScatter:
      return MPI_Reduce_scatter_block(in, out, c.count, type, MPI_SUM, c.comm);
    case Pattern::Allreduce:
      break;
  }
  return MPI_Allreduce(in, out, c.count, type, MPI_SUM, c.comm);
}

}  // namespace adjoin::detail::mpi

namespace adjoin::mpi {

inline Collective describe(Pattern pattern, int real_size, bool in_place, int send_count,
                           MPI_Datatype send_type, int receive_count, MPI_Datatype receive_type,
                           int root, MPI_Comm comm) {
  using namespace detail::mpi;
  int is_inter = 0;
  int ranks = 0;
  check(MPI_Comm_test_inter(comm, &is_inter));
  if (is_inter != 0) throw Error("cannot differentiate a collective on an intercommunicator");
  check(MPI_Comm_size(comm, &ranks));
  const int rank = rank_in(comm);
  const auto [given, got] = blocks_of(pattern, rank == root, in_place, ranks);
  if (in_place && rank != root && pattern != Pattern::Allreduce && pattern != Pattern::Allgather)
    throw Error("only the root of this MPI operation may pass MPI_IN_PLACE");

  const bool sends = given > 0 && (!in_place || pattern == Pattern::Scatter);
  if (sends) check_numbers(real_size, send_count, send_type);
  if (got > 0) check_numbers(real_size, receive_count, receive_type);
  if (sends && got > 0 && send_count != receive_count)
    throw Error("the counts of a collective MPI operation differ");
  const int count = sends ? send_count : receive_count;
  const std::int64_t block = count;
  return {comm, pattern, root, count, given * block, got * block, got > 1 ? rank * block : 0};
}

inline Collective transposed(Collective collective) noexcept {
  collective.pattern = detail::mpi::transposed(collective.pattern);
  std::swap(collective.inputs, collective.outputs);
  return collective;
}

/// MPI_IN_PLACE is for all ranks or none, and their shadows may overlap on only some. So it copies.
template <class Real>
void exchange(Collective collective, const Real* in, Real* out) {
  if (collective.count == 0) return;
  const std::less<const Real*> below;
  std::vector<Real> copy;
  if (collective.inputs > 0 && collective.outputs > 0 && below(in, out + collective.outputs) &&
      below(out, in + collective.inputs))
    copy.assign(in, in + collective.inputs);
  detail::mpi::check(detail::mpi::run(collective, copy.empty() ? in : copy.data(), out));
}

template <class Real>
void find_winners(Collective collective, MPI_Op op, const Real* in, int* wins) {
  using namespace detail::mpi;
  if (op != MPI_MAX && op != MPI_MIN)
    throw Error("cannot differentiate this MPI reduction: use MPI_SUM, MPI_MAX or MPI_MIN");
  struct Entry {
    Real value;
    int rank;
  };
  const int rank = rank_in(collective.comm);
  std::vector<Entry> best(collective.count);
  for (int i = 0; i < collective.count; ++i) best[i] = {in[i], rank};
  check(MPI_Allreduce(MPI_IN_PLACE, best.data(), collective.count,
                      sizeof(Real) == sizeof(float) ? MPI_FLOAT_INT : MPI_DOUBLE_INT,
                      op == MPI_MAX ? MPI_MAXLOC : MPI_MINLOC, collective.comm));
  // A NaN compares with nothing, so it could leave no winner. It spoils the result instead.
  for (int i = 0; i < collective.count; ++i) wins[i] = best[i].rank == rank || std::isnan(in[i]);
}

}  // namespace adjoin::mpi
