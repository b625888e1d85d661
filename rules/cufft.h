// Rules for cuFFT, read after an input that declares it. Every way to execute a plan becomes
// `adjoin::cufft::run_transform`, whose adjoint needs no plan of the user's.
#pragma once

// The derivatives have kernels. In a file that is not CUDA, cuFFT is a library without rules.
#ifdef __CUDA__

#include <adjoin/adjoin.h>
#include <adjoin/cufft.h>

namespace adjoin::detail::cufft_rules {

using adjoin::cufft::own_plan;
using adjoin::cufft::run_transform;
using adjoin::cufft::Transform;

// What is lost is undefined, so its shadow is left alone.
ADJOIN_FORWARD_RULE(adjoin::cufft::lose_input, in)
template <class Real>
void lose_input_tangent(Real* in, Real* /*d_in*/) {
  adjoin::cufft::lose_input(in);
}

ADJOIN_FORWARD_RULE(adjoin::cufft::run_transform, in[transform.input_span()],
                    out[transform.output_span()])
template <class Real>
void run_transform_tangent(cufftHandle plan, Transform transform, const Real* in, const Real* d_in,
                           Real* out, Real* d_out, cufftResult* status) {
  run_transform(plan, transform, in, out, status);
  if (!has_derivative(d_out)) return;
  run_transform<Real>(plan, transform, has_derivative(d_in) ? d_in : nullptr, d_out, nullptr);
}

ADJOIN_REVERSE_RULE(adjoin::cufft::run_transform, in[transform.input_span()],
                    out[transform.output_span()])
template <class Real>
void run_transform_adjoint(cufftHandle /*plan*/, Transform transform,
                           [[maybe_unused]] const Real* in, Real* d_in, [[maybe_unused]] Real* out,
                           Real* d_out, cufftResult* /*status*/) {
  if (!has_derivative(d_out)) return;
  if (has_derivative(d_in)) run_transform(own_plan, transposed(transform), d_out, d_in, nullptr);
  if (!has_derivative(d_in) || !transform.is_in_place)
    run_transform<Real>(own_plan, transform, nullptr, d_out, nullptr);
}

template <class Real, class In, class Out>
cufftResult execute(cufftHandle plan, cufftType type, In* input, Out* output, int direction = 0) {
  Real* in = reinterpret_cast<Real*>(input);
  Real* out = reinterpret_cast<Real*>(output);
  cufftResult status = CUFFT_SUCCESS;
  run_transform(plan, adjoin::cufft::transform_of(plan, type, direction, in == out), in, out,
                &status);
  if constexpr (sizeof(Out) < sizeof(In)) adjoin::cufft::lose_input(in);
  return status;
}

}  // namespace adjoin::detail::cufft_rules

namespace adjoin::detail::function_model {

inline cufftResult cufftExecC2C(cufftHandle plan, cufftComplex* in, cufftComplex* out,
                                int direction) {
  return cufft_rules::execute<float>(plan, CUFFT_C2C, in, out, direction);
}

inline cufftResult cufftExecR2C(cufftHandle plan, float* in, cufftComplex* out) {
  return cufft_rules::execute<float>(plan, CUFFT_R2C, in, out);
}

inline cufftResult cufftExecC2R(cufftHandle plan, cufftComplex* in, float* out) {
  return cufft_rules::execute<float>(plan, CUFFT_C2R, in, out);
}

inline cufftResult cufftExecZ2Z(cufftHandle plan, cufftDoubleComplex* in, cufftDoubleComplex* out,
                                int direction) {
  return cufft_rules::execute<double>(plan, CUFFT_Z2Z, in, out, direction);
}

inline cufftResult cufftExecD2Z(cufftHandle plan, double* in, cufftDoubleComplex* out) {
  return cufft_rules::execute<double>(plan, CUFFT_D2Z, in, out);
}

inline cufftResult cufftExecZ2D(cufftHandle plan, cufftDoubleComplex* in, double* out) {
  return cufft_rules::execute<double>(plan, CUFFT_Z2D, in, out);
}

// These carry no derivative, but must still run in place of the user's calls, to keep the record.
#define REPLACEMENT [[clang::annotate("adjoin_replaces_call")]] inline cufftResult

REPLACEMENT cufftPlan1d(cufftHandle* plan, int nx, cufftType type, int batch) {
  return adjoin::cufft::plan_1d(plan, nx, type, batch);
}

REPLACEMENT cufftPlan2d(cufftHandle* plan, int nx, int ny, cufftType type) {
  return adjoin::cufft::plan_2d(plan, nx, ny, type);
}

REPLACEMENT cufftPlan3d(cufftHandle* plan, int nx, int ny, int nz, cufftType type) {
  return adjoin::cufft::plan_3d(plan, nx, ny, nz, type);
}

REPLACEMENT cufftPlanMany(cufftHandle* plan, int rank, int* n, int* inembed, int istride, int idist,
                          int* onembed, int ostride, int odist, cufftType type, int batch) {
  return adjoin::cufft::plan_many(plan, rank, n, inembed, istride, idist, onembed, ostride, odist,
                                  type, batch);
}

REPLACEMENT cufftCreate(cufftHandle* plan) { return adjoin::cufft::create(plan); }

REPLACEMENT cufftDestroy(cufftHandle plan) { return adjoin::cufft::destroy(plan); }

// A template, since the input may not have included <cufftXt.h>.
template <class Kind>
REPLACEMENT cufftXtSetCallback(cufftHandle plan, void** routines, Kind kind, void** data) {
  return adjoin::cufft::set_callback(plan, routines, kind, data);
}

#undef REPLACEMENT

}  // namespace adjoin::detail::function_model

#endif
