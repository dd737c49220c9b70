// The primitives, with memory that is tied to an arena and a failure that sticks: once anything has
// failed, the rest does nothing. So a step checks only before the host reads a result.
#pragma once

#include "cuda/kernels.cuh"

struct bore_queue {
  bore_work *work;

  bool ok() const {
    return !work->arena->exhausted;
  }

  void check(primitive::error fault) const {
    if (fault == primitive::NO_ERROR) return;
    const char *text = primitive::explain(fault);
    const bool is_full = fault == primitive::NO_MEMORY;
    work->device_status = is_full ? BORE_NO_MEMORY : BORE_BAD_INPUT;
    work->device_fault = is_full ? "it has too little memory; use fewer points, or the CPU" : text;
    work->arena->exhausted = true;
  }

  template <class T>
  T *take(size_t count, bore_arena *home = nullptr) const {
    void *memory = nullptr, *pool = work->compute.device->memory;
    if (ok()) check(primitive::allocate(pool, bore_max_size(count, 1) * sizeof(T), &memory));
    if (ok() && !bore_arena_tie_in(home ? home : work->arena, primitive::release, memory)) {
      work->arena->exhausted = true;
    }
    return ok() ? (T *)memory : nullptr;
  }

  template <class T>
  T *take_on_host(size_t count, bore_arena *home = nullptr) const {
    T *memory = BORE_NEW(home ? home : work->arena, T, count);
    work->arena->exhausted |= !memory;
    return memory;
  }

  template <class T>
  T *upload(const T *values, size_t count, bore_arena *home = nullptr) const {
    T *copy = take<T>(count, home);
    if (ok() && count) check(primitive::copy_in(copy, values, count * sizeof(T)));
    return copy;
  }

  template <class T>
  bool download(T *to, const T *from, size_t count) const {
    if (ok() && count) check(primitive::copy_out(to, from, count * sizeof(T)));
    return ok();
  }

  template <class Body>
  void for_each(size_t count, Body body) const {
    if (ok() && count) check(primitive::for_each(count, body));
  }

  template <class Call>
  void with_scratch(Call call) const {
    const bore_arena_mark before = work->arena->top;
    size_t bytes = 0;
    if (ok()) check(call(nullptr, bytes));
    char *scratch = take<char>(bytes);
    if (ok()) check(call(scratch, bytes));
    bore_arena_rewind(work->arena, before);
  }

  template <class Key>
  void sort(const Key *keys, Key *sorted_keys, const uint32_t *values, uint32_t *sorted_values,
            size_t count) const {
    with_scratch([=](void *scratch, size_t &bytes) {
      return primitive::sort(scratch, bytes, keys, sorted_keys, values, sorted_values, count);
    });
  }

  void sum_up_to_each(uint32_t *values, size_t count) const {
    with_scratch([=](void *scratch, size_t &bytes) {
      return primitive::sum_up_to_each(scratch, bytes, values, count);
    });
  }
};

// Gives back, at the end of a scope, what was taken within it on either side.
struct bore_scratch {
  bore_arena *arena;
  bore_arena_mark before;
  explicit bore_scratch(bore_work *work) : arena(work->arena), before(arena->top) {}
  ~bore_scratch() {
    bore_arena_rewind(arena, before);
  }
};

// Rows that lie close together go as they are. Any other layout is packed first.
static bore_points bore_upload_points(bore_queue gpu, bore_points points) {
  const ptrdiff_t size = points.precision == BORE_FLOAT32 ? sizeof(float) : sizeof(double);
  const ptrdiff_t stride = points.point_stride;
  if (points.count > 0 && points.axis_stride == size && stride >= 3 * size && stride <= 8 * size) {
    points.data = gpu.upload((const char *)points.data, (points.count - 1) * stride + 3 * size);
    return points;
  }
  bore_vec3 *packed = gpu.take_on_host<bore_vec3>(points.count);
  for (size_t i = 0; packed && i < points.count; i++) packed[i] = bore_point_at(&points, i);
  return bore_points_from_doubles((const double *)gpu.upload(packed, points.count), points.count);
}
