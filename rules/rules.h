// Everything that Adjoin knows about libraries. It reads this file before the input.
#pragma once

#include <adjoin/adjoin.h>

#ifdef __NVCC__
#include "nvcc_declarations.h"
#endif

#include "class_models.h"
#include "cmath.h"
#include "function_models.h"
#include "special_functions.h"
#include "vector_model.h"

#ifdef __CUDACC__
#include "cuda_math.h"
#endif

// Each of these headers is read after the input, if that has declared all the names that follow.
#ifdef __ADJOIN__
#pragma adjoin_late_rules("complex.h", std::polar)
#pragma adjoin_late_rules("tensor.h", adjoin::Tensor)
#pragma adjoin_late_rules("blas.h", CblasRowMajor, cblas_sdot, cblas_ddot, cblas_snrm2,    \
                          cblas_dnrm2, cblas_saxpy, cblas_daxpy, cblas_sscal, cblas_dscal, \
                          cblas_scopy, cblas_dcopy, cblas_sgemv, cblas_dgemv, cblas_sger,  \
                          cblas_dger, cblas_sgemm, cblas_dgemm, cblas_ssyrk, cblas_dsyrk,  \
                          cblas_strsv, cblas_dtrsv, cblas_strsm, cblas_dtrsm)
#pragma adjoin_late_rules(                                                                       \
    "complex_blas.h", std::polar, CblasRowMajor, cblas_dtrsm, cblas_cdotu_sub, cblas_zdotu_sub,  \
    cblas_cdotc_sub, cblas_zdotc_sub, cblas_scnrm2, cblas_dznrm2, cblas_caxpy, cblas_zaxpy,      \
    cblas_cscal, cblas_zscal, cblas_csscal, cblas_zdscal, cblas_ccopy, cblas_zcopy, cblas_cgemv, \
    cblas_zgemv, cblas_cgeru, cblas_zgeru, cblas_cgerc, cblas_zgerc, cblas_cgemm, cblas_zgemm,   \
    cblas_csyrk, cblas_zsyrk, cblas_cherk, cblas_zherk, cblas_ctrsv, cblas_ztrsv, cblas_ctrsm,   \
    cblas_ztrsm)
#pragma adjoin_late_rules("lapack.h", LAPACKE_sgesv, LAPACKE_dgesv, LAPACKE_spotrf,            \
                          LAPACKE_dpotrf, LAPACKE_spotrs, LAPACKE_dpotrs, LAPACKE_sgetrs_work, \
                          LAPACKE_dgetrs_work, LAPACKE_strtrs_work, LAPACKE_dtrtrs_work)
#pragma adjoin_late_rules("fftw.h", fftw_execute, fftwf_execute, fftwl_execute, fftw_sprint_plan, \
                          fftw_alignment_of)
#pragma adjoin_late_rules("mpi.h", ompi_mpi_double, MPI_Allreduce)
#pragma adjoin_late_rules("cublas.h", cublasSgemm_v2, cublasGetStatusName)
#pragma adjoin_late_rules("cufft.h", cufftExecC2C, cufftGetSize)
#endif
