// Names the GPU that the bundle will use, or says why there is none and exits with 77.
#include <cstdio>

int main() {
  cudaDeviceProp gpu{};
  const cudaError_t status = cudaGetDeviceProperties(&gpu, 0);
  if (status != cudaSuccess) {
    std::printf("Nothing ran on a GPU: %s\n", cudaGetErrorString(status));
    return 77;
  }
  std::printf("%s, sm_%d%d, CUDA %d.%d\n", gpu.name, gpu.major, gpu.minor, CUDART_VERSION / 1000,
              CUDART_VERSION % 1000 / 10);
}
