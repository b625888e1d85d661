// The primal's sends and receives, each of which finds the name of its message.
#pragma once

#include <adjoin/mpi.h>
#include <adjoin/mpi/mailbox.h>

#include <algorithm>
#include <bitset>
#include <list>
#include <optional>

namespace adjoin::detail::mpi {

/// The size of the table in which generated code keeps their buffers.
inline constexpr int most_pending_receives = 1024;

struct Receive {
  MPI_Comm comm;
  int source, tag, real_size;
  adjoin::mpi::Pending pending{};
  Bytes numbers{};
  std::optional<Message> message{};
};

struct Requests {
  std::list<Receive> receives;  // In the order of their posting.
  std::bitset<most_pending_receives> slots;
  std::multimap<MPI_Request, Bytes> sends;  // Those that were done at once share a handle.

  std::list<Receive>::iterator find(MPI_Request request) {
    return std::find_if(receives.begin(), receives.end(),
                        [&](const Receive& each) { return each.pending.request == request; });
  }
};

inline Requests& requests() {
  static Requests all;
  return all;
}

inline void name_pending(std::list<Receive>::iterator receive);

/// Names a message that has arrived. A receive that was posted `before` its own, and would have
/// matched it, must have got an earlier one, so that is named first.
inline Message name_arrival(MPI_Comm comm, const MPI_Status& status, int real_size,
                            std::list<Receive>::iterator before) {
  for (auto other = requests().receives.begin(); other != before; ++other)
    if (other->comm == comm &&
        (other->source == status.MPI_SOURCE || other->source == MPI_ANY_SOURCE) &&
        (other->tag == status.MPI_TAG || other->tag == MPI_ANY_TAG))
      name_pending(other);
  int count = 0;
  check(MPI_Get_count(&status, datatype_of_size(real_size), &count));
  if (count == MPI_UNDEFINED) throw Error("an MPI message was sent and received as two types");
  return Mailbox::of(comm).name_received(status.MPI_SOURCE, status.MPI_TAG, count);
}

/// Leaves the request for the user's own wait to free.
inline void name_pending(std::list<Receive>::iterator receive) {
  if (receive->message) return;
  MPI_Status status;
  for (int is_done = 0; is_done == 0;)
    check(MPI_Request_get_status(receive->pending.request, &is_done, &status));
  receive->message = name_arrival(receive->comm, status, receive->real_size, receive);
}

[[noreturn]] inline void refuse_request() {
  throw Error("a request for floating numbers must be completed in the derivative that starts it");
}

}  // namespace adjoin::detail::mpi

namespace adjoin::mpi {

inline void prepare(MPI_Comm comm) { detail::mpi::Mailbox::of(comm).prepare(); }

inline void check_prepared(MPI_Comm comm) {
  if (!detail::mpi::Mailbox::of(comm).is_prepared())
    throw Error(
        "a nonblocking call with MPI_ANY_TAG could match a derivative: first call "
        "adjoin::mpi::prepare(comm) on all ranks");
}

inline Message await_any_tag(int source, MPI_Comm comm) {
  using namespace detail::mpi;
  for (Mailbox& box = Mailbox::of(comm);;) {
    MPI_Status status;
    check(MPI_Probe(source, MPI_ANY_TAG, comm, &status));
    if (!box.is_reserved(status.MPI_TAG))
      return {comm, 0, status.MPI_SOURCE, status.MPI_TAG, 0, false};
    box.fetch(status.MPI_SOURCE);
  }
}

template <class Real>
Message send(const Real* numbers, int count, MPI_Datatype type, int destination, int tag,
             MPI_Comm comm) {
  using namespace detail::mpi;
  check_numbers(sizeof(Real), count, type);
  const Message message = Mailbox::of(comm).name_sent(destination, tag, count);
  check(MPI_Send(numbers, count, type, destination, tag, comm));
  return message;
}

template <class Real>
Message receive(Real* numbers, int capacity, MPI_Datatype type, int source, int tag, MPI_Comm comm,
                MPI_Status* status) {
  using namespace detail::mpi;
  check_numbers(sizeof(Real), capacity, type);
  MPI_Status own;
  if (status == MPI_STATUS_IGNORE) status = &own;
  check(MPI_Recv(numbers, capacity, type, source, tag, comm, status));
  if (source == MPI_PROC_NULL) return {};
  return name_arrival(comm, *status, sizeof(Real), requests().receives.end());
}

template <class Real>
Pending start_send(const Real* numbers, int count, MPI_Datatype type, int destination, int tag,
                   MPI_Comm comm) {
  using namespace detail::mpi;
  check_numbers(sizeof(Real), count, type);
  Pending pending{MPI_REQUEST_NULL, Mailbox::of(comm).name_sent(destination, tag, count), -1, 0};
  const auto* bytes = reinterpret_cast<const unsigned char*>(numbers);
  Bytes copy(bytes, bytes + pending.message.count * sizeof(Real));
  check(MPI_Isend(copy.data(), pending.message.count, type, destination, tag, comm,
                  &pending.request));
  if (!copy.empty()) requests().sends.emplace(pending.request, std::move(copy));
  return pending;
}

inline Pending start_receive(int real_size, int capacity, MPI_Datatype type, int source, int tag,
                             MPI_Comm comm) {
  using namespace detail::mpi;
  check_numbers(real_size, capacity, type);
  Pending pending{MPI_REQUEST_NULL, {}, -1, capacity};
  if (source == MPI_PROC_NULL || capacity == 0) {
    check(MPI_Irecv(nullptr, 0, type, source, tag, comm, &pending.request));
    return pending;
  }
  Requests& all = requests();
  if (all.slots.all()) throw Error("a derivative can have at most 1024 pending MPI receives");
  for (pending.slot = 0; all.slots.test(pending.slot);) ++pending.slot;
  Bytes numbers(static_cast<std::size_t>(capacity) * real_size);
  check(MPI_Irecv(numbers.data(), capacity, type, source, tag, comm, &pending.request));
  all.slots.set(pending.slot);
  all.receives.push_back({comm, source, tag, real_size, pending, std::move(numbers)});
  return pending;
}

inline MPI_Request request_of(Pending pending) { return pending.request; }

inline Pending find_receive(int real_size, MPI_Request request) {
  detail::mpi::Requests& all = detail::mpi::requests();
  const auto found = all.find(request);
  if (found == all.receives.end() || found->real_size != real_size) return {request, {}, -1, 0};
  return found->pending;
}

template <class Real>
Message finish_receive(Pending pending, Real* numbers, MPI_Status* status) {
  using namespace detail::mpi;
  if (numbers == nullptr) refuse_request();
  Requests& all = requests();
  const auto receive = all.find(pending.request);
  MPI_Status own;
  if (status == MPI_STATUS_IGNORE) status = &own;
  check(MPI_Wait(&pending.request, status));
  const Message message = receive->message
                              ? *receive->message
                              : name_arrival(receive->comm, *status, sizeof(Real), receive);
  std::memcpy(numbers, receive->numbers.data(), message.count * sizeof(Real));
  all.slots.reset(pending.slot);
  all.receives.erase(receive);
  return message;
}

inline MPI_Request wait(MPI_Request request, MPI_Status* status) {
  using namespace detail::mpi;
  Requests& all = requests();
  if (all.find(request) != all.receives.end()) refuse_request();
  const auto copy = all.sends.extract(request);  // It must outlive the wait.
  check(MPI_Wait(&request, status));
  return request;
}

template <class Real>
void put(Message message, const Real* numbers) {
  const auto at = [&](int i, int) -> const Real& { return numbers[i]; };
  if (message.count > 0) detail::mpi::Mailbox::of(message.comm).put<Real>(message, 1, at);
}

template <class Real>
void take(Message message, Real* numbers) {
  const auto at = [&](int i) -> Real& { return numbers[i]; };
  if (message.count > 0) detail::mpi::Mailbox::of(message.comm).take<Real>(message, at);
}

inline Message transposed(Message message) noexcept {
  message.returns = !message.returns;
  return message;
}

inline void finish() {
  using namespace detail::mpi;
  if (!requests().receives.empty() || !requests().sends.empty()) refuse_request();
  outbox().flush();
}

}  // namespace adjoin::mpi

namespace adjoin::batched {

template <class Real, int Width>
void put(mpi::Message message, const Lanes<Real, Width>* numbers) {
  const auto at = [&](int i, int lane) -> const Real& { return numbers[i][lane]; };
  if (message.count > 0) detail::mpi::Mailbox::of(message.comm).put<Real>(message, Width, at);
}

template <class Real, int Width>
void take(mpi::Message message, Lanes<Real, Width>* numbers) {
  for (int lane = 0; message.count > 0 && lane < Width; ++lane) {
    const auto at = [&](int i) -> Real& { return numbers[i][lane]; };
    detail::mpi::Mailbox::of(message.comm).take<Real>(message, at);
  }
}

}  // namespace adjoin::batched
