// What the models of MPI's functions ask about a call. `bind_messages` answers once the call's
// arguments can be seen. In an inactive function the answers are -1, false and null.
#pragma once

namespace adjoin::detail::mpi_query {

// Evidence is 1 for yes, -1 for no, and 0 if there is no telling.

/// Whether `buffer` was cast from a pointer to `Real`s. A null pointer and MPI_IN_PLACE give 0.
template <class Real>
int buffer_evidence(const void* buffer);
int handle_evidence(const void* handle, const void* predefined);

bool is_in_place(const void* buffer);
/// `buffer` as it was before its cast, and so with its shadow. MPI_IN_PLACE gives null.
template <class Real>
Real* numbers(const void* buffer);

/// Whether the program has an MPI_Isend or MPI_Irecv of floating numbers.
bool starts_requests();
template <class Real>
bool starts_receives();

/// The buffers of pending receives.
template <class Real>
void set_destination(int slot, Real* buffer);
template <class Real>
Real* destination(int slot);

}  // namespace adjoin::detail::mpi_query
