// Carries derivatives between ranks. Each is labelled with its message, so that the two sides need
// not come to them in the same order, and none makes its sender wait.
#pragma once

#include <adjoin/mpi.h>
#include <adjoin/mpi/checks.h>

#include <climits>
#include <cstring>
#include <deque>
#include <map>
#include <memory>
#include <tuple>
#include <utility>
#include <vector>

namespace adjoin::detail::mpi {

using adjoin::mpi::Message;
using Bytes = std::vector<unsigned char>;

/// Keeps derivatives until MPI has sent them.
class Outbox {
 public:
  void send(Bytes letter, int peer, int tag, MPI_Comm comm) {
    if (letter.size() > INT_MAX) throw Error("the derivative of an MPI message exceeds 2 GiB");
    while (!letters_.empty() && has_left(letters_.front().second)) letters_.pop_front();
    auto& [bytes, request] = letters_.emplace_back(std::move(letter), MPI_REQUEST_NULL);
    check(MPI_Isend(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, peer, tag, comm,
                    &request));
  }

  void flush() {
    for (auto& letter : letters_) check(MPI_Wait(&letter.second, MPI_STATUS_IGNORE));
    letters_.clear();
  }

 private:
  static bool has_left(MPI_Request& request) {
    int is_done = 0;
    check(MPI_Test(&request, &is_done, MPI_STATUS_IGNORE));
    return is_done != 0;
  }

  std::deque<std::pair<Bytes, MPI_Request>> letters_;
};

inline Outbox& outbox() {
  static Outbox box;
  return box;
}

/// One communicator's derivatives. They travel under its highest tag, or on a duplicate of it.
class Mailbox {
 public:
  /// It is an attribute of the communicator, and so ends with it.
  static Mailbox& of(MPI_Comm comm) {
    static const int key = make_key();
    Mailbox* box = nullptr;
    int exists = 0;
    check(MPI_Comm_get_attr(comm, key, static_cast<void*>(&box), &exists));
    if (exists != 0) return *box;
    auto made = std::make_unique<Mailbox>(comm);
    check(MPI_Comm_set_attr(comm, key, made.get()));
    return *made.release();
  }

  explicit Mailbox(MPI_Comm comm) : comm_(comm), route_(comm) {
    int* highest = nullptr;
    int exists = 0;
    check(MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, static_cast<void*>(&highest), &exists));
    tag_ = *highest;
  }

  bool is_prepared() const { return route_ != comm_; }
  void prepare() {
    if (!is_prepared()) check(MPI_Comm_dup(comm_, &route_));
  }
  /// Whether this tag, on the user's communicator, marks a derivative.
  bool is_reserved(int tag) const { return !is_prepared() && tag == tag_; }

  // MPI keeps the order of the messages that share a sender, a receiver and a tag, so both ends
  // can count them. An empty message has no derivative.
  Message name_sent(int peer, int tag, int count) { return name(sent_, peer, tag, count); }
  Message name_received(int peer, int tag, int count) { return name(received_, peer, tag, count); }

  /// Sends `lanes` derivatives, whose numbers are `at(i, lane)`.
  template <class Real, class At>
  void put(const Message& message, int lanes, At at) const {
    const Label label{message.serial, message.tag, static_cast<std::int16_t>(lanes),
                      message.returns};
    Bytes letter(sizeof label + sizeof(Real) * message.count * lanes);
    std::memcpy(letter.data(), &label, sizeof label);
    unsigned char* next = letter.data() + sizeof label;
    for (int lane = 0; lane < lanes; ++lane)
      for (int i = 0; i < message.count; ++i, next += sizeof(Real))
        std::memcpy(next, &at(i, lane), sizeof(Real));
    outbox().send(std::move(letter), message.peer, tag_, route_);
  }

  /// Adds one derivative to the numbers `at(i)`.
  template <class Real, class At>
  void take(const Message& message, At at) {
    const Key key{message.peer, message.serial, message.tag, message.returns};
    while (arrived_.count(key) == 0) fetch(message.peer);
    const Bytes terms = std::move(arrived_.extract(arrived_.lower_bound(key)).mapped());
    if (terms.size() != message.count * sizeof(Real))
      throw Error("a derivative does not fit its MPI message: all ranks must take the same kind");
    for (int i = 0; i < message.count; ++i) {
      Real term = 0;
      std::memcpy(&term, terms.data() + i * sizeof term, sizeof term);
      at(i) += term;
    }
  }

  /// Waits for the next derivative from `peer`, whichever it is, and keeps it.
  void fetch(int peer) {
    MPI_Message found = MPI_MESSAGE_NULL;
    MPI_Status status;
    int size = 0;
    check(MPI_Mprobe(peer, tag_, route_, &found, &status));
    check(MPI_Get_count(&status, MPI_BYTE, &size));
    Bytes letter(size);
    check(MPI_Mrecv(letter.data(), size, MPI_BYTE, &found, MPI_STATUS_IGNORE));
    Label label{};
    if (letter.size() > sizeof label) std::memcpy(&label, letter.data(), sizeof label);
    if (label.lanes <= 0) refuse_tag();
    const std::size_t share = (letter.size() - sizeof label) / label.lanes;
    const unsigned char* next = letter.data() + sizeof label;
    for (int lane = 0; lane < label.lanes; ++lane, next += share)
      arrived_.emplace(Key{peer, label.serial, label.tag, label.returns},
                       Bytes(next, next + share));
  }

  [[noreturn]] static void refuse_tag() {
    throw Error("derivatives use the tag MPI_TAG_UB, unless you call adjoin::mpi::prepare(comm)");
  }

 private:
  struct Label {
    std::uint64_t serial;
    std::int32_t tag;
    std::int16_t lanes, returns;
  };
  using Key = std::tuple<int, std::uint64_t, int, int>;
  using Counters = std::map<std::pair<int, int>, std::uint64_t>;

  static int make_key() {
    const auto destroy = [](MPI_Comm, int, void* attribute, void*) {
      const std::unique_ptr<Mailbox> box(static_cast<Mailbox*>(attribute));
      int has_ended = 0;
      MPI_Finalized(&has_ended);
      return box->is_prepared() && has_ended == 0 ? MPI_Comm_free(&box->route_) : MPI_SUCCESS;
    };
    int key = 0;
    check(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, destroy, &key, nullptr));
    return key;
  }

  Message name(Counters& counters, int peer, int tag, int count) const {
    if (peer == MPI_PROC_NULL || count == 0) return {};
    if (is_reserved(tag)) refuse_tag();
    return {comm_, counters[{peer, tag}]++, peer, tag, count, false};
  }

  MPI_Comm comm_, route_;
  int tag_ = 0;
  Counters sent_, received_;
  std::multimap<Key, Bytes> arrived_;  // Those with one key stay in their order.
};

}  // namespace adjoin::detail::mpi
