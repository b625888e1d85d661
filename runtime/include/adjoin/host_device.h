// Makes the helpers of generated code callable from CUDA kernels. Plain C++ sees nothing.
#pragma once

#ifdef __CUDACC__
#define ADJOIN_DETAIL_HOST_DEVICE __host__ __device__
#else
#define ADJOIN_DETAIL_HOST_DEVICE
#endif

// Goes before a template that host code may instantiate with a host-only type, such as
// std::complex. nvcc would warn about the device instance, though nothing calls it.
#if defined(__NVCC__) && defined(__CUDACC__) && !defined(__ADJOIN__)
#define ADJOIN_DETAIL_ANY_TYPE _Pragma("nv_exec_check_disable")
#else
#define ADJOIN_DETAIL_ANY_TYPE
#endif
