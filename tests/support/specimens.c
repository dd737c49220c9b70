#include "support/specimens.h"

#include "math/vec3.h"

static specimen made;

specimen *hills(size_t count, double disc_radius_m) {
  made.count = count;
  for (size_t i = 0; i < count; i++) {
    const double radius = disc_radius_m * sqrt(((double)i + 0.5) / (double)count);
    const double x = radius * cos(2.4 * (double)i), y = radius * sin(2.4 * (double)i);
    const double u = 3 * x + 1, v = 2 * y + 0.5;
    made.points[i] = (bore_vec3){x, y, 0.4 * sin(u) * cos(v)};
    made.normals[i] = bore_unit((bore_vec3){-1.2 * cos(u) * cos(v), 0.8 * sin(u) * sin(v), 1});
  }
  return &made;
}

static size_t count_of(specimen_kind kind) {
  if (kind >= SPECIMEN_TINY) return kind - SPECIMEN_TINY + 1;
  return kind == SPECIMEN_LARGE ? SPECIMEN_CAPACITY : 729;
}

// What this kind makes of point `i` of the hills.
static bore_vec3 altered(specimen_kind kind, size_t i, bore_random *random) {
  static const bore_vec3 wild[] = {{NAN, 0, 1}, {1, -INFINITY, 0}, {1e30, 0, 0}, {0, 0, 0},
                                   {3, 4, NAN}, {1, 1, -1e300},    {0, 4e4, 1e3}};
  const bore_vec3 point = made.points[i];
  const size_t layer = i / 81, line = i / 9 % 9;
  switch (kind) {
    case SPECIMEN_UTM:
      return bore_add(point, (bore_vec3){500000.123, 5000000.456, 300});
    case SPECIMEN_WIDE:
      return bore_add(point, (bore_vec3){150 * round(point.x), 0, 0});
    case SPECIMEN_WILD:
      return i % 20 ? point : wild[i / 20 % BORE_COUNT_OF(wild)];
    case SPECIMEN_LATTICE:
      return bore_scale(0.0625, (bore_vec3){(double)(i % 9) - 4, (double)line, (double)layer});
    case SPECIMEN_COPIES:
      return i < 60 ? point : made.points[bore_random_index(random, i)];
    case SPECIMEN_UPRIGHT_LINE:
      return (bore_vec3){1, 2, 0.02 * (double)i};
    case SPECIMEN_SLANTED_LINE:
      return bore_scale(0.01 * (double)(i + 1), (bore_vec3){1, -2, 2});
    default:
      return kind >= SPECIMEN_TINY ? random_vec3(random, 0.07) : point;
  }
}

specimen *specimen_of(specimen_kind kind) {
  bore_random random = {kind};
  hills(count_of(kind), 0.028 * sqrt((double)count_of(kind)));
  for (size_t i = 0; i < made.count; i++) made.points[i] = altered(kind, i, &random);
  return &made;
}

bool is_tame(bore_vec3 point) {
  return bore_norm(point) < 1e9;
}
