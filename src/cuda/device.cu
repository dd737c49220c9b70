// The one file that nvcc compiles: the steps over CUDA's primitives, and the opening of a GPU.
#include <boresight/cuda.h>
#include <stdlib.h>

#include "cuda/primitives.cuh"
#include "cuda/steps.cuh"

static __global__ void probe() {}

static bore_status check_device(bore_reason *reason) {
  int driver = 0, count = 0;
  (void)cudaDriverGetVersion(&driver);
  if (driver == 0) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "there is no NVIDIA driver; install one, or use the CPU");
  }
  cudaError_t fault = cudaGetDeviceCount(&count);
  if (fault == cudaErrorInsufficientDriver) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "the NVIDIA driver is for CUDA %d, and this build for CUDA %d; update it",
                     driver / 1000, CUDART_VERSION / 1000);
  }
  if (fault == cudaErrorNoDevice || (!fault && count == 0)) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "there is no CUDA device; check nvidia-smi and CUDA_VISIBLE_DEVICES");
  }
  cudaFuncAttributes unused;  // Fails if the build has no code for this GPU.
  if (!fault) fault = cudaFuncGetAttributes(&unused, probe);
  if (!fault) return BORE_OK;
  return bore_fail(reason, fault == primitive::NO_MEMORY ? BORE_NO_MEMORY : BORE_BAD_INPUT,
                   "the GPU cannot be used: %s", primitive::explain(fault));
}

// A pool that keeps what is freed, so that later calls need not wait for the driver.
static cudaError_t create_pool(cudaMemPool_t *pool) {
  cudaMemPoolProps properties = {};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  cudaError_t fault = cudaGetDevice(&properties.location.id);
  if (!fault) fault = cudaMemPoolCreate(pool, &properties);
  uint64_t kept_bytes = UINT64_MAX;
  if (!fault) (void)cudaMemPoolSetAttribute(*pool, cudaMemPoolAttrReleaseThreshold, &kept_bytes);
  return fault;
}

bore_status bore_cuda_open(bore_device **device, bore_reason *reason) {
  *device = nullptr;
  const bore_status status = check_device(reason);
  if (status != BORE_OK) return status;
  cudaMemPool_t pool;
  if (const cudaError_t fault = create_pool(&pool)) {
    return bore_fail(reason, BORE_BAD_INPUT, "the GPU gives no pool of memory: %s",
                     primitive::explain(fault));
  }
  *device = (bore_device *)malloc(sizeof **device);
  if (!*device) {
    (void)cudaMemPoolDestroy(pool);
    return bore_fail(reason, BORE_NO_MEMORY, "out of memory");
  }
  **device = BORE_DEVICE_STEPS;
  (*device)->memory = pool;
  return BORE_OK;
}

void bore_cuda_close(bore_device *device) {
  if (device) (void)cudaMemPoolDestroy((cudaMemPool_t)device->memory);
  free(device);
}
