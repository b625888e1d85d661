// Additions to an adjoint that other threads add to as well. Each takes a number, or lanes.
#pragma once

#include <adjoin/kernels/grid.h>
#include <adjoin/lanes.h>

namespace adjoin {
namespace detail {

/// Calls `visit(target, term)` for each number of lanes at any depth.
template <class T, class Visit>
__host__ __device__ void for_each_term(T* target, const T& term, Visit visit) {
  if constexpr (lane_depth<T> == 0) {
    visit(target, term);
  } else {
    for (int lane = 0; lane < T::size(); ++lane)
      detail::for_each_term(&(*target)[lane], term[lane], visit);
  }
}

// Out of line, since nvcc warns of an atomic on local memory even where a test rules that out.
template <class T>
__device__ __attribute__((noinline)) void add_unseen(T* target, T term) {
  atomicAdd(target, term);
}

template <class T>
__device__ __attribute__((noinline)) T take_unseen(T* source) {
  if constexpr (sizeof(T) == sizeof(float))
    return atomicExch(source, T(0));
  else
    return __longlong_as_double(
        static_cast<long long>(atomicExch(reinterpret_cast<unsigned long long*>(source), 0ULL)));
}

/// The sum over the first `count` lanes of each run of `width`, in the first lane of the run.
template <class T>
__device__ T sum_down(unsigned mask, T term, unsigned width, unsigned count) {
  const unsigned lane = lane_in_warp() % width;
  for (unsigned distance = width / 2; distance > 0; distance /= 2) {
    const T other = __shfl_down_sync(mask, term, distance, static_cast<int>(width));
    if (lane + distance < count) term += other;
  }
  return term;
}

/// How many neighbours, from each multiple of that number on, have one target. A whole warp calls
/// it.
__device__ inline unsigned lanes_per_target(const void* target) {
  const auto address = reinterpret_cast<unsigned long long>(target);
  const unsigned changes =
      __ballot_sync(whole_warp, __shfl_up_sync(whole_warp, address, 1) != address);
  return changes == 0                    ? 32
         : (changes & ~0x00010000U) == 0 ? 16
         : (changes & ~0x01010100U) == 0 ? 8
                                         : 1;
}

}  // namespace detail

namespace cuda {

template <class T>
__device__ void add_atomically(T* target, const T& term) {
  detail::for_each_term(target, term, [](auto* number, auto part) { atomicAdd(number, part); });
}

/// `target` need not be a good address if `term` is zero.
template <class T>
__device__ void add_unless_zero(T* target, const T& term) {
  detail::for_each_term(target, term, [](auto* number, auto part) {
    if (part != 0) atomicAdd(number, part);
  });
}

/// For a target that may be a thread's own variable, or on the host.
template <class T>
__host__ __device__ void add_anywhere(T* target, const T& term) {
  detail::for_each_term(target, term, [](auto* number, auto part) {
    if (part == 0) return;
#ifdef __CUDA_ARCH__
    if (!__isLocal(number)) return detail::add_unseen(number, part);
#endif
    *number += part;
  });
}

/// For a target that neighbours in a warp are likely to share. Any threads may call it.
template <class T>
__device__ void add_across_warp(T* target, const T& term) {
  const unsigned width =
      __activemask() == detail::whole_warp ? detail::lanes_per_target(target) : 1;
  detail::for_each_term(target, term, [width](auto* number, auto part) {
    part = detail::sum_down(detail::whole_warp, part, width, width);
    if (detail::lane_in_warp() % width == 0 && part != 0) atomicAdd(number, part);
  });
}

/// All threads of a block must call it, with one target.
template <class T>
__device__ void add_across_block(T* target, const T& term) {
  if constexpr (detail::lane_depth<T> > 0) {
    for (int lane = 0; lane < T::size(); ++lane)
      cuda::add_across_block(&(*target)[lane], term[lane]);
  } else {
    constexpr unsigned lanes = detail::warp_lanes;
    __shared__ T sums[lanes];
    const unsigned threads = detail::block_threads();
    const unsigned thread = detail::thread_in_block();
    const unsigned warp = thread / lanes;
    const unsigned present = threads - warp * lanes < lanes ? threads - warp * lanes : lanes;
    const unsigned mask = detail::whole_warp >> (lanes - present);
    T sum = detail::sum_down(mask, term, lanes, present);
    __syncthreads();  // An earlier call may still be reading.
    if (thread % lanes == 0) sums[warp] = sum;
    __syncthreads();
    if (warp != 0) return;
    const unsigned warps = (threads - 1) / lanes + 1;
    sum = detail::sum_down(mask, thread < warps ? sums[thread] : T(0), lanes, warps);
    if (thread == 0 && sum != 0) atomicAdd(target, sum);
  }
}

/// Reads an adjoint and leaves zero. Of several threads that do, one gets it.
template <class T>
__host__ __device__ T take(T* source) {
  if constexpr (detail::lane_depth<T> > 0) {
    T all;
    for (int lane = 0; lane < T::size(); ++lane) all[lane] = cuda::take(&(*source)[lane]);
    return all;
  } else {
#ifdef __CUDA_ARCH__
    if (!__isLocal(source)) return detail::take_unseen(source);
#endif
    const T value = *source;
    *source = 0;
    return value;
  }
}

}  // namespace cuda
}  // namespace adjoin
