// CUDA's shuffles for lanes of derivatives, and their transposes. A shuffle gives each thread the
// value of a source; its transpose gives each thread the sum over those whose source it was.
#pragma once

#include <adjoin/kernels/grid.h>
#include <adjoin/lanes.h>

namespace adjoin {
namespace detail {

template <class T, class Move>
__device__ T move_each(T value, Move move) {
  if constexpr (lane_depth<T> == 0) {
    return move(value);
  } else {
    for (int lane = 0; lane < T::size(); ++lane) value[lane] = detail::move_each(value[lane], move);
    return value;
  }
}

template <class T>
__device__ T from_lane(unsigned mask, const T& value, unsigned lane) {
  return detail::move_each(
      value, [=](auto number) { return __shfl_sync(mask, number, static_cast<int>(lane)); });
}

__device__ inline bool has_lane(unsigned lanes, unsigned lane) {
  return lane < warp_lanes && (lanes >> lane & 1) != 0;
}

/// The transpose of a shuffle in which this thread reads from `source`, whatever the others do.
template <class T>
__device__ T sum_over_readers(unsigned mask, const T& value, unsigned source) {
  const unsigned lane = lane_in_warp();
  const unsigned present = __ballot_sync(mask, 1);
  if (present == whole_warp && __all_sync(mask, source == __shfl_sync(mask, source, 0))) {
    T sum = value;
    for (unsigned distance = warp_lanes / 2; distance > 0; distance /= 2)
      sum += detail::from_lane(mask, sum, lane ^ distance);
    return lane == source ? sum : T{};
  }
  T sum{};
#pragma unroll 1
  for (unsigned reader = 0; reader < warp_lanes; ++reader) {
    if (!has_lane(present, reader)) continue;
    const T term = detail::from_lane(mask, value, reader);
    if (__shfl_sync(mask, source, static_cast<int>(reader)) == lane) sum += term;
  }
  return sum;
}

/// The same, where all threads look equally far, so that only `reader` can read from this one.
template <bool SameDistance, class T>
__device__ T sum_over_neighbour(unsigned mask, const T& value, unsigned source, unsigned reader) {
  if (!SameDistance) return detail::sum_over_readers(mask, value, source);
  const unsigned lane = lane_in_warp();
  const unsigned present = __ballot_sync(mask, 1);
  const bool is_read = reader != lane && has_lane(present, reader);
  const T term = detail::from_lane(mask, value, is_read ? reader : lane);
  const T own = source == lane ? value : T{};
  return is_read ? own + term : own;
}

}  // namespace detail

namespace cuda {

#define ADJOIN_DETAIL_SHUFFLE(name, intrinsic, Selector)                                \
  template <class T>                                                                    \
  __device__ T name(unsigned mask, const T& value, Selector selector, int width = 32) { \
    return detail::move_each(                                                           \
        value, [=](auto number) { return intrinsic(mask, number, selector, width); });  \
  }
ADJOIN_DETAIL_SHUFFLE(shuffle, __shfl_sync, int)
ADJOIN_DETAIL_SHUFFLE(shuffle_up, __shfl_up_sync, unsigned)
ADJOIN_DETAIL_SHUFFLE(shuffle_down, __shfl_down_sync, unsigned)
ADJOIN_DETAIL_SHUFFLE(shuffle_xor, __shfl_xor_sync, int)
#undef ADJOIN_DETAIL_SHUFFLE

template <class T>
__device__ T shuffle_transposed(unsigned mask, const T& value, int source, int width = 32) {
  const unsigned within = static_cast<unsigned>(width) - 1;
  return detail::sum_over_readers(
      mask, value, (detail::lane_in_warp() & ~within) | (static_cast<unsigned>(source) & within));
}

/// A thread with no neighbour that far away, within its `width`, reads its own value.
template <bool SameDistance = true, class T>
__device__ T shuffle_up_transposed(unsigned mask, const T& value, unsigned delta, int width = 32) {
  const unsigned lane = detail::lane_in_warp();
  const unsigned place = lane % static_cast<unsigned>(width);
  delta %= detail::warp_lanes;
  return detail::sum_over_neighbour<SameDistance>(
      mask, value, place >= delta ? lane - delta : lane,
      place + delta < static_cast<unsigned>(width) ? lane + delta : lane);
}

template <bool SameDistance = true, class T>
__device__ T shuffle_down_transposed(unsigned mask, const T& value, unsigned delta,
                                     int width = 32) {
  const unsigned lane = detail::lane_in_warp();
  const unsigned place = lane % static_cast<unsigned>(width);
  delta %= detail::warp_lanes;
  return detail::sum_over_neighbour<SameDistance>(
      mask, value, place + delta < static_cast<unsigned>(width) ? lane + delta : lane,
      place >= delta ? lane - delta : lane);
}

/// A thread reads from earlier runs of `width` lanes, but its own value in place of later ones.
template <bool SameDistance = true, class T>
__device__ T shuffle_xor_transposed(unsigned mask, const T& value, int flip, int width = 32) {
  const unsigned lane = detail::lane_in_warp();
  const unsigned within = static_cast<unsigned>(width) - 1;
  const unsigned bits = static_cast<unsigned>(flip) % detail::warp_lanes;
  const unsigned other = lane ^ bits;
  return detail::sum_over_neighbour<SameDistance>(mask, value,
                                                  other <= (lane | within) ? other : lane,
                                                  lane <= (other | within) ? other : lane);
}

}  // namespace cuda
}  // namespace adjoin
