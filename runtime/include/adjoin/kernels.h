// What the derivatives of CUDA code call. Generated files include it themselves. It needs only the
// CUDA runtime; a compiler other than CUDA's gets the host's part alone.
#pragma once

#include <adjoin/kernels/device_memory.h>
#include <adjoin/kernels/launches.h>
#include <adjoin/kernels/transfers.h>

#ifdef __CUDACC__
#include <adjoin/kernels/additions.h>
#include <adjoin/kernels/grid.h>
#include <adjoin/kernels/shared_memory.h>
#include <adjoin/kernels/shuffles.h>
#include <adjoin/kernels/thread_tapes.h>
#endif
