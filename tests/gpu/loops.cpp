// A GPU that is made of loops, so that the steps and the threads' bodies of src/cuda can be tested
// anywhere. They run in a process of their own: as with a real GPU, neither side can follow the
// other's pointers, and the host runs ahead until it reads a result. Memory starts as garbage, and
// threads run last to first.
#include <boresight/cuda.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <numeric>
#include <vector>

#include "gpu/loops.h"

#define BORE_ON_GPU
#define BORE_THREAD [=]

size_t loops_calls, loops_failing_call, loops_blocks_held;

namespace primitive {

enum error { NO_ERROR, NO_MEMORY, LOST };

static int other_side;  // A socket.

static error put(const void *from, size_t bytes) {
  return send(other_side, from, bytes, MSG_NOSIGNAL) == (ssize_t)bytes ? NO_ERROR : LOST;
}

static error get(void *to, size_t bytes) {
  return recv(other_side, to, bytes, MSG_WAITALL) == (ssize_t)bytes ? NO_ERROR : LOST;
}

// The GPU gets the bytes of what a call captured, and nothing else.
template <class Call>
static error launch(Call call) {
  void (*const take_and_run)() = [] {
    alignas(Call) char bytes[sizeof(Call)];
    if (!get(bytes, sizeof bytes)) (*(Call *)bytes)();
  };
  return put(&take_and_run, sizeof take_and_run) ? LOST : put(&call, sizeof call);
}

static bool fails() {
  return ++loops_calls == loops_failing_call;
}

static const char *explain(error) {
  return "it was lost";
}

static error allocate(void *, size_t bytes, void **memory) {
  if (fails()) return NO_MEMORY;
  loops_blocks_held++;
  launch([=] {
    void *garbage = memset(malloc(bytes), 0xff, bytes);
    put(&garbage, sizeof garbage);
  });
  return get(memory, sizeof *memory);
}

static void release(void *memory) {
  loops_blocks_held--;
  launch([=] { free(memory); });
}

static error copy_in(void *to, const void *from, size_t bytes) {
  return fails() || launch([=] { get(to, bytes); }) ? LOST : put(from, bytes);
}

static error copy_out(void *to, const void *from, size_t bytes) {
  return fails() || launch([=] { put(from, bytes); }) ? LOST : get(to, bytes);
}

template <class Body>
static error for_each(size_t count, Body body) {
  return launch([=] {
    for (size_t i = count; i--;) body(i);
  });
}

static void add(uint64_t *sum, uint64_t value) {
  *sum += value;
}

template <class Key>
static error sort(void *scratch, size_t &bytes, const Key *keys, Key *sorted_keys,
                  const uint32_t *values, uint32_t *sorted_values, size_t count) {
  bytes = 1;
  if (!scratch) return NO_ERROR;
  return launch([=] {
    std::vector<std::pair<Key, size_t>> order(count);
    for (size_t i = 0; i < count; i++) order[i] = {keys[i], i};
    std::sort(order.begin(), order.end());
    for (size_t i = 0; i < count; i++) {
      sorted_keys[i] = order[i].first;
      sorted_values[i] = values[order[i].second];
    }
  });
}

static error sum_up_to_each(void *scratch, size_t &bytes, uint32_t *values, size_t count) {
  bytes = 1;
  return scratch ? launch([=] { std::partial_sum(values, values + count, values); }) : NO_ERROR;
}

static error sum_rows(const float *table, size_t rows, size_t columns, size_t grain, double *sums) {
  return for_each((rows + grain - 1) / grain * columns, [=](size_t i) {
    const float *column = table + i % columns * rows;
    const size_t first = i / columns * grain;
    sums[i] = std::accumulate(column + first, column + std::min(first + grain, rows), 0.0);
  });
}

}  // namespace primitive

#include "cuda/steps.cuh"

// Call it before making any data, of which the new process would get a copy.
bore_status bore_cuda_open(bore_device **device, bore_reason *reason) {
  int ends[2];
  const pid_t child = socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 ? fork() : -1;
  if (child < 0) return bore_fail(reason, BORE_BAD_INPUT, "no process could be started");
  primitive::other_side = ends[child == 0];
  close(ends[child != 0]);
  if (child == 0) {
    for (void (*next)(); !primitive::get(&next, sizeof next);) next();
    _exit(EXIT_SUCCESS);
  }
  *device = new bore_device(BORE_DEVICE_STEPS);
  return BORE_OK;
}

void bore_cuda_close(bore_device *device) {
  close(primitive::other_side);
  wait(nullptr);
  delete device;
}
