// Tapes for the threads of a kernel, which offer what `adjoin::Tape` does.
#pragma once

#include <adjoin/kernels/device_memory.h>
#include <adjoin/kernels/grid.h>

#include <algorithm>
#include <atomic>
#include <mutex>

namespace adjoin {
namespace detail {

/// The allocations of a tape whose `reserve` gives aligned bytes.
template <class Tape>
struct TapeArrays {
  template <class T, class... Lengths>
  __host__ __device__ T* allocate(Lengths... lengths) {
    return reinterpret_cast<T*>(static_cast<Tape*>(this)->reserve(bytes_of<T>(lengths...)));
  }

  template <class T, class... Lengths>
  __host__ __device__ T* allocate_zeros(Lengths... lengths) {
    T* objects = allocate<T>(lengths...);
    memset(static_cast<void*>(objects), 0, bytes_of<T>(lengths...));
    return objects;
  }

  template <class T, class... Lengths>
  __host__ __device__ T* allocate_blank(Lengths... lengths) {
    return allocate_zeros<T>(lengths...);
  }

  template <class T, class... Lengths>
  __host__ __device__ static std::size_t bytes_of(Lengths... lengths) {
    const std::size_t bytes =
        (sizeof(T) * ... * static_cast<std::size_t>(lengths > 0 ? lengths : 0));
    return (bytes + 15) / 16 * 16;
  }

  template <class T>
  static constexpr std::size_t slot = (sizeof(T) + 7) / 8 * 8;
};

/// Where one thread's stack stands. Each piece of a stack starts with that of the piece before.
struct StackTop {
  char* piece;
  char* top;
};

/// Device memory that the threads of all launches on one tape take pieces of.
struct Arena {
  unsigned long long* used;  // At its start.
  std::size_t capacity;
};

inline std::atomic<std::size_t> stack_limit{0};

class Arenas {
 public:
  static Arena of(Tape& tape) {
    const std::lock_guard<std::mutex> lock(mutex());
    const auto found = all().find(&tape);
    if (found != all().end()) return found->second;
    std::size_t capacity = stack_limit, idle = 0, total = 0;
    if (capacity == 0) {
      check_cuda(cudaMemGetInfo(&idle, &total), "cudaMemGetInfo");
      capacity = total / 32;
    }
    constexpr std::size_t header = 16;
    auto* used =
        reinterpret_cast<unsigned long long*>(cuda::allocate<char>(tape, header + capacity));
    tape.allocate_blank<Entry>(1)->tape = &tape;
    return all()[&tape] = {cleared(used, header), capacity};
  }

 private:
  struct Entry {
    const Tape* tape;
    ~Entry() {
      const std::lock_guard<std::mutex> lock(mutex());
      all().erase(tape);
    }
  };

  static std::mutex& mutex() {
    static std::mutex guard;
    return guard;
  }
  static std::map<const Tape*, Arena>& all() {
    static std::map<const Tape*, Arena> arenas;
    return arenas;
  }
};

}  // namespace detail

namespace cuda {

/// A tape in a thread's local memory, for which Adjoin has found `Bytes` to be enough.
template <std::size_t Bytes>
class LocalTape : public detail::TapeArrays<LocalTape<Bytes>> {
 public:
  template <class T>
  __host__ __device__ void push(T value) {
    memcpy(bytes_ + top_, &value, sizeof value);
    top_ += this->template slot<T>;
  }

  template <class T>
  __host__ __device__ T pop() {
    T value;
    top_ -= this->template slot<T>;
    memcpy(&value, bytes_ + top_, sizeof value);
    return value;
  }

  __host__ __device__ char* reserve(std::size_t bytes) { return bytes_ + (end_ -= bytes); }

 private:
  alignas(16) char bytes_[(Bytes + 15) / 16 * 16];
  std::size_t top_ = 0;
  std::size_t end_ = sizeof bytes_;
};

/// Sets the device memory that one derivative may use for loops whose length only the device knows.
/// Zero, the default, stands for a thirty-second of the device's.
inline void set_stack_limit(std::size_t bytes) { detail::stack_limit = bytes; }

/// The stacks of all threads of one launch.
struct Stacks {
  detail::Arena arena;
  detail::StackTop* tops;
  bool are_new;
};

/// For a launch that only allocates.
inline Stacks open_stacks(Tape& tape, long threads) {
  return {detail::Arenas::of(tape), allocate<detail::StackTop>(tape, threads), true};
}

/// For one that pushes, and later for the one that pops that.
inline Stacks push_stacks(Tape& tape, long threads) {
  const Stacks stacks = open_stacks(tape, threads);
  tape.push(stacks.tops);
  return stacks;
}

inline Stacks pop_stacks(Tape& tape) {
  return {detail::Arenas::of(tape), tape.pop<detail::StackTop*>(), false};
}

/// One thread's stack in device memory.
class ThreadTape : public detail::TapeArrays<ThreadTape> {
 public:
  __device__ explicit ThreadTape(const Stacks& stacks)
      : arena_(stacks.arena),
        home_(stacks.tops + thread_number()),
        at_(stacks.are_new ? detail::StackTop{} : *home_) {}
  ThreadTape(const ThreadTape&) = delete;
  ThreadTape& operator=(const ThreadTape&) = delete;
  __device__ ~ThreadTape() { *home_ = at_; }

  template <class T>
  __device__ void push(T value) {
    if (static_cast<std::size_t>(end_ - at_.top) < slot<T>) grow(slot<T>);
    *reinterpret_cast<T*>(at_.top) = value;
    at_.top += slot<T>;
  }

  template <class T>
  __device__ T pop() {
    if (at_.top == at_.piece + sizeof at_) at_ = *reinterpret_cast<detail::StackTop*>(at_.piece);
    at_.top -= slot<T>;
    return *reinterpret_cast<T*>(at_.top);
  }

  __host__ __device__ char* reserve([[maybe_unused]] std::size_t bytes) {
    unsigned long long start = 0;
#ifdef __CUDA_ARCH__
    start = atomicAdd(arena_.used, static_cast<unsigned long long>(bytes));
    if (start + bytes > arena_.capacity)
      detail::stop("adjoin: the threads' stacks are full; raise adjoin::cuda::set_stack_limit\n");
#endif
    return reinterpret_cast<char*>(arena_.used + 2) + start;
  }

 private:
  __device__ void grow(std::size_t bytes) {
    constexpr std::size_t least = 64, most = 4096;
    const auto last = static_cast<std::size_t>(end_ - at_.piece);
    const std::size_t usual = last < least ? least : last < most ? 2 * last : last;
    const std::size_t size =
        bytes_of<char>(sizeof at_ + bytes > usual ? sizeof at_ + bytes : usual);
    char* piece = reserve(size);
    *reinterpret_cast<detail::StackTop*>(piece) = at_;
    at_ = {piece, piece + sizeof at_};
    end_ = piece + size;
  }

  detail::Arena arena_;
  detail::StackTop* home_;
  detail::StackTop at_;
  char* end_ = nullptr;  // Only of a piece that this launch made.
};

}  // namespace cuda
}  // namespace adjoin
