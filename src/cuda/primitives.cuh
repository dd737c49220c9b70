// All that the steps ask of CUDA. tests/gpu/loops.cpp has the same as loops on the host.
// Each host thread has a stream of its own, and only copy_out() waits for it.
#pragma once

#include <stdint.h>

#include <cub/block/block_reduce.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

#define BORE_ON_GPU __device__
#define BORE_THREAD [=] BORE_ON_GPU

namespace primitive {

using error = cudaError_t;
constexpr error NO_ERROR = cudaSuccess, NO_MEMORY = cudaErrorMemoryAllocation;
constexpr unsigned BLOCK_THREADS = 128;

// Also clears the error, which CUDA would otherwise report again at the next launch.
static const char *explain(error fault) {
  (void)cudaGetLastError();
  return cudaGetErrorString(fault);
}

static error allocate(void *pool, size_t bytes, void **memory) {
  return cudaMallocFromPoolAsync(memory, bytes, (cudaMemPool_t)pool, cudaStreamPerThread);
}

static void release(void *memory) {
  (void)cudaFreeAsync(memory, cudaStreamPerThread);
}

static error copy_in(void *to, const void *from, size_t bytes) {
  return cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, cudaStreamPerThread);
}

static error copy_out(void *to, const void *from, size_t bytes) {
  const error fault = cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, cudaStreamPerThread);
  return fault ? fault : cudaStreamSynchronize(cudaStreamPerThread);
}

template <class Body>
__global__ void run_each(size_t count, Body body) {
  const size_t i = (size_t)blockIdx.x * BLOCK_THREADS + threadIdx.x;
  if (i < count) body(i);
}

template <class Body>
static error for_each(size_t count, Body body) {
  const unsigned blocks = (unsigned)((count + BLOCK_THREADS - 1) / BLOCK_THREADS);
  run_each<<<blocks, BLOCK_THREADS, 0, cudaStreamPerThread>>>(count, body);
  return cudaGetLastError();
}

// Whole numbers add up alike in any order.
static __device__ void add(uint64_t *sum, uint64_t value) {
  atomicAdd((unsigned long long *)sum, (unsigned long long)value);
}

// Like CUB's own calls, these two only set `bytes` if there is no scratch. The sort is stable.
template <class Key>
static error sort(void *scratch, size_t &bytes, const Key *keys, Key *sorted_keys,
                  const uint32_t *values, uint32_t *sorted_values, size_t count) {
  return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, sorted_keys, values, sorted_values,
                                         (int)count, 0, 8 * sizeof(Key), cudaStreamPerThread);
}

static error sum_up_to_each(void *scratch, size_t &bytes, uint32_t *values, size_t count) {
  return cub::DeviceScan::InclusiveSum(scratch, bytes, values, values, count, cudaStreamPerThread);
}

static __global__ void sum_part(const float *table, size_t rows, size_t grain, double *sums) {
  using reduction = cub::BlockReduce<double, BLOCK_THREADS>;
  __shared__ reduction::TempStorage shared;
  const size_t part = blockIdx.x, column = blockIdx.y, end = (part + 1) * grain;
  double own = 0;
  for (size_t row = part * grain + threadIdx.x; row < end && row < rows; row += BLOCK_THREADS) {
    own += table[column * rows + row];
  }
  const double sum = reduction(shared).Sum(own);
  if (threadIdx.x == 0) sums[part * gridDim.y + column] = sum;
}

// Adds up each `grain` rows of a table that is stored by column, in a fixed order.
static error sum_rows(const float *table, size_t rows, size_t columns, size_t grain, double *sums) {
  const dim3 blocks((unsigned)((rows + grain - 1) / grain), (unsigned)columns);
  sum_part<<<blocks, BLOCK_THREADS, 0, cudaStreamPerThread>>>(table, rows, grain, sums);
  return cudaGetLastError();
}

}  // namespace primitive
