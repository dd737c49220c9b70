// Points pass in batches through plain loops with no branch, which the compiler puts into lanes.
#include "cloud/locate.h"

#include "base/lanes.h"
#include "base/sizes.h"
#include "cloud/points.h"

enum { BATCH = 128 };

typedef struct {
  double x[BATCH], y[BATCH], z[BATCH];
  uint64_t keys[BATCH];
  uint64_t within[3][BATCH];
} batch;

BORE_INLINE void load_as(bore_points points, size_t first, size_t count, batch *out) {
  for (size_t i = 0; i < count; i++) {
    const bore_vec3 point = bore_point_at(&points, first + i);
    out->x[i] = point.x;
    out->y[i] = point.y;
    out->z[i] = point.z;
  }
}

// The usual layouts get loops of their own, with constant strides.
BORE_INLINE void load(bore_points points, size_t first, size_t count, batch *out) {
  const bore_points floats = {points.data, points.count, BORE_FLOAT32, 12, 4};
  const bore_points doubles = {points.data, points.count, BORE_FLOAT64, 24, 8};
  const bore_points *packed = points.precision == BORE_FLOAT32 ? &floats : &doubles;
  if (points.point_stride != packed->point_stride || points.axis_stride != packed->axis_stride) {
    load_as(points, first, count, out);
  } else if (points.precision == BORE_FLOAT32) {
    load_as(floats, first, count, out);
  } else {
    load_as(doubles, first, count, out);
  }
}

BORE_INLINE void locate(bore_grid grid, size_t count, batch *points) {
  for (size_t i = 0; i < count; i++) {
    const bore_vec3 point = {points->x[i], points->y[i], points->z[i]};
    const bore_grid_cell cell = bore_cell_at(&grid, point);
    points->keys[i] = cell.key;
    for (int axis = 0; axis < 3; axis++) points->within[axis][i] = cell.sum[axis];
  }
}

size_t BORE_DEFINE_KERNEL(bore_add_to_cells)(const bore_points *points, size_t begin, size_t end,
                                             const bore_grid *grid, bore_cell_table *table) {
  const uint64_t key_of_zero = bore_cell_at(grid, (bore_vec3){0}).key;
  bore_cell_table cells = *table;
  size_t dropped = 0;
  for (size_t first = begin; first < end; first += BATCH) {
    const size_t count = bore_min_size(BATCH, end - first);
    batch some;
    load(*points, first, count, &some);
    locate(*grid, count, &some);
    for (size_t i = 0; i < count; i++) {
      const bore_grid_cell cell = {
          some.keys[i], {some.within[0][i], some.within[1][i], some.within[2][i]}, 1};
      if (!bore_is_in_grid(cell.key) ||
          (cell.key == key_of_zero &&
           !bore_is_return((bore_vec3){some.x[i], some.y[i], some.z[i]}))) {
        dropped++;
      } else {
        bore_cell_table_add(&cells, &cell);
      }
    }
  }
  *table = cells;
  return dropped;
}

BORE_INLINE uint64_t bits_of(double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

// Exponents count from that of the point's own size.
BORE_INLINE uint32_t hash_of(bore_vec3 point) {
  const uint64_t exponent = bits_of(fabs(point.x) + fabs(point.y) + fabs(point.z)) >> 52 << 52;
  const uint64_t x = bits_of(point.x) - exponent;
  const uint64_t y = bits_of(point.y) - exponent;
  const uint64_t z = bits_of(point.z) - exponent;
  const uint64_t all = x ^ (y << 21 | y >> 43) ^ (z << 42 | z >> 22);
  uint32_t hash = ((uint32_t)(all >> 32) * 0x9e3779b9U + (uint32_t)all) * 0x85ebca6bU;
  hash = (hash ^ hash >> 15) * 0xc2b2ae35U;
  return (hash | 1) * bore_is_measured(point);
}

void BORE_DEFINE_KERNEL(bore_hash_points)(const bore_points *points, size_t begin, size_t end,
                                          uint32_t *hashes) {
  for (size_t first = begin; first < end; first += BATCH, hashes += BATCH) {
    const size_t count = bore_min_size(BATCH, end - first);
    batch some;
    load(*points, first, count, &some);
    for (size_t i = 0; i < count; i++)
      hashes[i] = hash_of((bore_vec3){some.x[i], some.y[i], some.z[i]});
  }
}
