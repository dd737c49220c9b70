/// An NVIDIA GPU, for large clouds. Experimental: it has not yet run on one (docs/cuda.md).
#ifndef BORESIGHT_CUDA_H
#define BORESIGHT_CUDA_H

#include <boresight/base.h>

BORE_BEGIN_API

/// Opens CUDA's current device, for `bore_compute.device`. These calls then use it:
/// bore_register(), bore_target_create(), bore_register_to(), bore_align() and bore_fit(). Several
/// threads may share it, if they all have that device as their current one.
///
/// BORE_BAD_INPUT if the library was built without CUDA, or there is no driver or no device. A call
/// that runs out of the GPU's memory ends in BORE_NO_MEMORY; none falls back to the CPU.
bore_status bore_cuda_open(bore_device **device, bore_reason *reason);

/// Returns the GPU's memory, which is kept between calls. Destroy its targets first. Takes NULL.
void bore_cuda_close(bore_device *device);

BORE_END_API

#endif
