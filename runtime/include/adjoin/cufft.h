// What derivatives of code that uses cuFFT call, and how to tell them about a plan.
//
// cuFFT cannot be asked what a plan computes. A derivative knows the plans that cufftPlan1d, 2d, 3d
// or Many makes while it runs. Any other must be a `Plan`, or be given to `describe`.
//
// Include this after <cufft.h>.
#pragma once

#include <adjoin/annotations.h>

#include <cstddef>
#include <cstdint>
#include <initializer_list>

namespace adjoin::cufft {

/// Owns a plan that derivatives can use. Its constructors throw `Error` if cuFFT fails.
class Plan {
 public:
  /// A batch of dense transforms of rank 1 to 3. The slowest axis comes first.
  Plan(std::initializer_list<int> lengths, cufftType type, int batch = 1);
  /// Takes the arguments of cufftPlanMany.
  Plan(int rank, const int* n, const int* inembed, int istride, int idist, const int* onembed,
       int ostride, int odist, cufftType type, int batch);
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  ~Plan();

  operator cufftHandle() const { return handle_; }  // NOLINT(google-explicit-constructor)

 private:
  cufftHandle handle_ = 0;
};

/// Says what `plan` computes, by the arguments that cufftPlanMany would take for it.
void describe(cufftHandle plan, int rank, const int* n, const int* inembed, int istride, int idist,
              const int* onembed, int ostride, int odist, cufftType type, int batch);
/// Call this before you destroy a plan that is known, since cuFFT may give its number to another.
void forget(cufftHandle plan) noexcept;

// The rest is for generated code. Arrays are in device memory, and complex ones are pairs of reals.

/// These are cuFFT's functions of like names, followed by `describe` or after `forget`.
cufftResult plan_1d(cufftHandle* plan, int nx, cufftType type, int batch);
cufftResult plan_2d(cufftHandle* plan, int nx, int ny, cufftType type);
cufftResult plan_3d(cufftHandle* plan, int nx, int ny, int nz, cufftType type);
cufftResult plan_many(cufftHandle* plan, int rank, const int* n, const int* inembed, int istride,
                      int idist, const int* onembed, int ostride, int odist, cufftType type,
                      int batch);
cufftResult create(cufftHandle* plan);
cufftResult destroy(cufftHandle plan);
template <class Kind>
cufftResult set_callback(cufftHandle plan, void** routines, Kind kind, void** data);

/// The elements on one side of a transform. Axis 0 is the batch; absent axes have length 1.
struct Side {
  int lengths[4] = {1, 1, 1, 1};
  long long steps[4] = {};  // In reals.
  int parts = 1;            // 2 for complex numbers.
};

/// What one execution of a plan computes, as a linear map, or a transpose of that. It stays valid
/// after the plan is destroyed.
struct ADJOIN_DETAIL_VALUE Transform {
  enum class Kind : std::uint8_t { forward, inverse, real_to_complex, complex_to_real };

  Kind kind = Kind::forward;
  int rank = 0;
  Side from, to;
  bool is_in_place = false;
  bool is_transposed = false;
  /// Whether it adds to its output. In place, it first zeroes the numbers that it has read.
  bool adds = false;

  /// How many reals the arrays span.
  std::ptrdiff_t input_span() const;
  std::ptrdiff_t output_span() const;
};

/// Throws `Error` if the plan is not known, or is not of this type.
Transform transform_of(cufftHandle plan, cufftType type, int direction, bool is_in_place);

/// Takes the adjoint of the output to that of the input.
Transform transposed(Transform transform) noexcept;

/// Stands for a plan that the thread keeps, on the legacy default stream.
inline constexpr cufftHandle own_plan = -1;

/// The primal's own call has a `status`, and is passed to cuFFT as it was written. A call that
/// Adjoin adds has none, spares its input, and throws `Error` if it fails. A null `in` is all
/// zeros.
template <class Real>
void run_transform(cufftHandle plan, Transform transform, const Real* in, Real* out,
                   cufftResult* status);

/// Does nothing. It shows Adjoin that a transform has destroyed its input.
template <class Real>
void lose_input(Real* in);

}  // namespace adjoin::cufft

// Adjoin keeps calls of these functions as they are, so it is not shown their bodies.
#ifndef __ADJOIN__
#include <adjoin/cufft/geometry.h>
#include <adjoin/cufft/plans.h>
#ifdef __CUDACC__
#include <adjoin/cufft/run_transform.h>
#endif
#endif
