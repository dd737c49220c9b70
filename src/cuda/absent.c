// Takes the place of device.cu in a build without CUDA.
#include <boresight/cuda.h>

#include "base/status.h"

bore_status bore_cuda_open(bore_device **device, bore_reason *reason) {
  *device = NULL;
  return bore_fail(reason, BORE_BAD_INPUT,
                   "this boresight was built without CUDA; build it with -DBORESIGHT_CUDA=ON, or "
                   "use the CPU");
}

void bore_cuda_close(bore_device *device) {
  (void)device;
}
