// Arithmetic on short arrays of fixed length, in vector registers. Given plain loops, compilers
// keep the arrays on the stack, or split them into scalars and vectorise the enclosing loop with
// gathers.
#pragma once

// Adjoin and nvcc must see plain loops, and an unoptimised build gains nothing from vectors.
#if defined(__GNUC__) && defined(__OPTIMIZE__) && !defined(__ADJOIN__) && !defined(__CUDACC__)
#define ADJOIN_DETAIL_SIMD

#include <cstddef>
#include <type_traits>
#include <utility>

#define ADJOIN_DETAIL_INLINE __attribute__((always_inline)) inline
#define ADJOIN_DETAIL_UNROLL _Pragma("GCC unroll 8")

namespace adjoin::detail::simd {

// A vector wider than the target's would draw -Wpsabi. 64 bytes are no faster than 32, since
// shadows are aligned only as their elements are, so that most such loads straddle two cache lines.
#ifdef __AVX__
constexpr int register_bytes = 32;
#else
constexpr int register_bytes = 16;
#endif

template <class T>
inline constexpr bool is_element = std::is_same_v<T, float> || std::is_same_v<T, double>;

/// `Length` adjacent numbers. A vector may alias its elements, so `Stored` can address an array of
/// them.
template <class T, int Length>
struct Chunk {
  typedef T Value __attribute__((vector_size(Length * sizeof(T))));
  typedef Value Stored __attribute__((aligned(alignof(T))));

  ADJOIN_DETAIL_INLINE static Value read(const T* array, int at) {
    return *reinterpret_cast<const Stored*>(array + at);
  }
  // Subtracting zero, unlike adding it, keeps the sign of a zero.
  ADJOIN_DETAIL_INLINE static Value read(T shared, int) { return shared - Value{}; }
  ADJOIN_DETAIL_INLINE static void write(T* array, int at, Value value) {
    *reinterpret_cast<Stored*>(array + at) = value;
  }
};

template <class T>
struct Chunk<T, 1> {
  using Value = T;

  ADJOIN_DETAIL_INLINE static T read(const T* array, int at) { return array[at]; }
  ADJOIN_DETAIL_INLINE static T read(T shared, int) { return shared; }
  ADJOIN_DETAIL_INLINE static void write(T* array, int at, T value) { array[at] = value; }
};

/// The longest chunk that fits both a register and `count` numbers. Every operation must cut an
/// array at the same places, or GCC cannot keep its pieces in registers.
template <class T>
constexpr int chunk_length(int count) {
  int length = register_bytes / sizeof(T);
  while (length > count) length /= 2;
  return length;
}

/// A loop forces its array onto the stack, so only arrays of more chunks than this get one.
constexpr int most_unrolled = 32;

/// Sets `result[i]` to `Operation::apply(operands[i]...)` for `i` in `[At, Width)`. An operand is
/// an array, which may be `result`, or a number that stands for each of its elements.
template <class Operation, int Width, int At = 0, class T, class... Operands>
ADJOIN_DETAIL_INLINE void transform(T* result, Operands... operands) {
  if constexpr (At < Width) {
    constexpr int length = chunk_length<T>(Width - At);
    constexpr int count = (Width - At) / length > most_unrolled ? (Width - At) / length : 1;
    using Piece = Chunk<T, length>;
    if constexpr (count == 1) {
      Piece::write(result, At, Operation::apply(Piece::read(operands, At)...));
    } else {
      for (int at = At; at < At + count * length; at += length)
        Piece::write(result, at, Operation::apply(Piece::read(operands, at)...));
    }
    simd::transform<Operation, Width, At + count * length>(result, operands...);
  }
}

/// The sum of a chunk's numbers, by halves.
template <class T, int Length>
ADJOIN_DETAIL_INLINE T fold(typename Chunk<T, Length>::Value value) {
  if constexpr (Length == 1) {
    return value;
  } else if constexpr (Length == 2) {
    return value[0] + value[1];
  } else {
    typename Chunk<T, Length / 2>::Value low, high;
    __builtin_memcpy(&low, &value, sizeof low);
    __builtin_memcpy(&high, reinterpret_cast<const char*>(&value) + sizeof low, sizeof high);
    return simd::fold<T, Length / 2>(low + high);
  }
}

/// The sum of `Width` numbers, in no particular order.
template <int Width, class T>
ADJOIN_DETAIL_INLINE T sum(const T* array) {
  constexpr int length = chunk_length<T>(Width), whole = Width / length * length;
  using Piece = Chunk<T, length>;
  typename Piece::Value partial = Piece::read(array, 0);
  ADJOIN_DETAIL_UNROLL
  for (int at = length; at < whole; at += length) partial += Piece::read(array, at);
  if constexpr (whole == Width)
    return simd::fold<T, length>(partial);
  else
    return simd::fold<T, length>(partial) + simd::sum<Width - whole>(array + whole);
}

#define ADJOIN_DETAIL_OPERATION(Name, expression, ...)       \
  struct Name {                                              \
    template <class Operand>                                 \
    ADJOIN_DETAIL_INLINE static Operand apply(__VA_ARGS__) { \
      return (expression);                                   \
    }                                                        \
  };
ADJOIN_DETAIL_OPERATION(Copy, a, Operand a)
ADJOIN_DETAIL_OPERATION(Negate, -a, Operand a)
ADJOIN_DETAIL_OPERATION(Add, a + b, Operand a, Operand b)
ADJOIN_DETAIL_OPERATION(Subtract, a - b, Operand a, Operand b)
ADJOIN_DETAIL_OPERATION(Multiply, (a * b), Operand a, Operand b)
ADJOIN_DETAIL_OPERATION(Divide, a / b, Operand a, Operand b)
ADJOIN_DETAIL_OPERATION(StrongMultiply, ((a == Operand{}) | (b == Operand{})) ? Operand{} : a* b,
                        Operand a, Operand b)
ADJOIN_DETAIL_OPERATION(StrongDivide, a == Operand{} ? Operand{} : a / b, Operand a, Operand b)
#undef ADJOIN_DETAIL_OPERATION

}  // namespace adjoin::detail::simd

#else
#include <adjoin/host_device.h>

#define ADJOIN_DETAIL_INLINE ADJOIN_DETAIL_HOST_DEVICE
#define ADJOIN_DETAIL_UNROLL
#endif
