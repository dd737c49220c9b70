// A GPU that is made of loops on the host, so that the steps and the threads' bodies of src/cuda
// can be tested anywhere. Its memory starts as garbage, and its threads run last to first.
#include <boresight/cuda.h>
#include <stdlib.h>
#include <string.h>

#include <algorithm>
#include <numeric>
#include <vector>

#include "gpu/loops.h"

#define BORE_THREAD [=]

size_t loops_calls, loops_failing_call, loops_blocks_held;

namespace primitive {

enum error { NO_ERROR, NO_MEMORY, LOST };

static bool fails() {
  return ++loops_calls == loops_failing_call;
}

static const char *explain(error) {
  return "it was lost";
}

static error allocate(void *, size_t bytes, void **memory) {
  if (fails() || !(*memory = malloc(bytes))) return NO_MEMORY;
  memset(*memory, 0xff, bytes);
  loops_blocks_held++;
  return NO_ERROR;
}

static void release(void *memory) {
  loops_blocks_held--;
  free(memory);
}

static error copy_in(void *to, const void *from, size_t bytes) {
  if (fails()) return LOST;
  memcpy(to, from, bytes);
  return NO_ERROR;
}

static constexpr auto copy_out = copy_in;

template <class Body>
static error for_each(size_t count, Body body) {
  while (count--) body(count);
  return NO_ERROR;
}

static error sort(void *scratch, size_t &bytes, uint64_t *keys, uint32_t *values, size_t count,
                  int bits) {
  bytes = 1;
  if (!scratch) return NO_ERROR;
  std::vector<std::pair<uint64_t, size_t>> order(count);
  for (size_t i = 0; i < count; i++) order[i] = {keys[i] << (64 - bits), i};
  std::sort(order.begin(), order.end());
  for (size_t i = 0; i < count; i++) {
    keys[count + i] = keys[order[i].second];
    values[count + i] = values[order[i].second];
  }
  return NO_ERROR;
}

static error sum_up_to_each(void *scratch, size_t &bytes, uint32_t *values, size_t count) {
  bytes = 1;
  if (scratch) std::partial_sum(values, values + count, values);
  return NO_ERROR;
}

static error sum_rows(const float *table, size_t rows, size_t columns, size_t grain, double *sums) {
  for (size_t first = 0; first < rows; first += grain) {
    for (const float *column = table; column < table + columns * rows; column += rows) {
      *sums++ = std::accumulate(column + first, column + std::min(first + grain, rows), 0.0);
    }
  }
  return NO_ERROR;
}

}  // namespace primitive

#include "cuda/steps.cuh"

bore_status bore_cuda_open(bore_device **device, bore_reason *) {
  *device = new bore_device(BORE_DEVICE_STEPS);
  return BORE_OK;
}

void bore_cuda_close(bore_device *device) {
  delete device;
}
