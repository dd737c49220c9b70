// A patch is one flat run of rows, so that every lane works at any radius, and a half turn of the
// patch is the same run backwards.
#include "detect/symmetry.h"
#include "base/lanes.h"
#include "math/cholesky.h"

enum { MOST_STEPS = 12 };

typedef struct {
  int half;    // From the centre to the rim: one more than the radius, for the slopes.
  int stride;  // Also the source's side: three more than the patch's, for the spline.
  int centre;  // Its index. The first half of the patch ends here.
} layout;

static layout layout_of(const bore_window *window) {
  const int half = window->radius + 1, stride = 2 * half + 4;
  return (layout){half, stride, half * stride + half};
}

BORE_INLINE bore_floats falling(bore_floats squares) {
  return bore_max(1 - squares, bore_splat(0));
}

BORE_INLINE bore_floats soft_sign(bore_floats distances) {
  return bore_max(bore_min(distances * 0.7F, bore_splat(1)), bore_splat(-1));
}

static void weigh(const bore_window *window, layout shape, bore_patch *patch) {
  const bore_vec2 *normals = window->normals;
  const float stride = (float)shape.stride, half = (float)shape.half;
  const float per_reach[] = {1 / window->reach[0], 1 / window->reach[1]};
  const float per_band[] = {1 / window->band[0], 1 / window->band[1]};
  for (int k = shape.stride; k < shape.centre; k += BORE_LANES) {
    const bore_ints indices = bore_lane_numbers() + k;
    const bore_floats places = __builtin_convertvector(indices, bore_floats);
    const bore_ints rows = __builtin_convertvector((places + 0.5F) * (1 / stride), bore_ints);
    const bore_floats y = __builtin_convertvector(rows, bore_floats) - half;
    const bore_floats x = places - (y + half) * stride - half;
    const bore_floats a = x * (float)normals[0].x + y * (float)normals[0].y;
    const bore_floats b = x * (float)normals[1].x + y * (float)normals[1].y;
    const bore_floats far_a = a * per_reach[0], far_b = b * per_reach[1];
    const bore_floats off_edge = bore_min(bore_abs(a) * per_band[0], bore_abs(b) * per_band[1]);
    const bore_floats weights =
        falling(far_a * far_a + far_b * far_b) * falling(off_edge * off_edge);
    const bore_ints is_inside = (indices < shape.centre) & (bore_abs(x) < half);
    bore_store(patch->weights + k, bore_where(is_inside, weights));
    bore_store(patch->x + k, x);
    bore_store(patch->y + k, y);
    bore_store(patch->ideal + k, soft_sign(a) * soft_sign(b));
  }
}

static int clamp(int value, int size) {
  if (value < 0) return 0;
  return value < size ? value : size - 1;
}

// Takes the pixels around (x, y), less the value there so that sums of squares keep their digits.
static float fetch(const bore_plane *plane, int x, int y, layout shape, float *source) {
  const int left = x - shape.half - 1, top = y - shape.half - 1, side = shape.stride;
  const int base = bore_plane_row(plane, y)[x];
  const bool fits_across = left >= 0 && left + side <= plane->width;
  for (int row = 0; row < side; row++, source += side) {
    const uint16_t *values = bore_plane_row(plane, clamp(top + row, plane->height));
    for (int i = 0; fits_across && i < side; i += BORE_LANES) {
      const bore_ints above_base = bore_load_shorts(values + left + i) - base;
      bore_store(source + i, __builtin_convertvector(above_base, bore_floats));
    }
    for (int i = 0; !fits_across && i < side; i++) {
      source[i] = (float)(values[clamp(left + i, plane->width)] - base);
    }
  }
  return (float)base;
}

// Moves values by a fraction of `step` entries with a cubic B-spline, which blurs them by the same
// amount at every fraction. Bilinear weights would pull corners towards the pixels' centres.
BORE_INLINE void shift(const float *values, int count, int step, float fraction, float *shifted) {
  const float t = fraction, s = 1 - fraction;
  const float w0 = s * s * s / 6, w1 = 2.0F / 3 - t * t * (1 - t / 2);
  const float w3 = t * t * t / 6, w2 = 1 - w0 - w1 - w3;
  for (int k = 0; k < count; k += BORE_LANES) {
    const float *at = values + k;
    bore_store(shifted + k, w0 * bore_load(at) + w1 * bore_load(at + step) +
                                w2 * bore_load(at + 2 * step) + w3 * bore_load(at + 3 * step));
  }
}

// Splits the patch about a point into what the half turn keeps and what it negates.
static void split(bore_vec2 fraction, layout shape, bore_patch *patch) {
  const int last = 2 * shape.centre;
  shift(patch->source, last + 1 + 3 * shape.stride, 1, (float)fraction.x, patch->across);
  shift(patch->across, last + 1, shape.stride, (float)fraction.y, patch->shifted);
  for (int k = 0; k < shape.centre + shape.stride; k += BORE_LANES) {
    const bore_floats ahead = bore_load(patch->shifted + k);
    const bore_floats behind =
        bore_swap_lanes(bore_load(patch->shifted + last - k - (BORE_LANES - 1)), BORE_LANES - 1);
    bore_store(patch->even + k, 0.5F * (ahead + behind));
    bore_store(patch->odd + k, 0.5F * (ahead - behind));
  }
}

// The odd part comes from being off centre, by the even part's slope, and from light that changes
// across the window, by the even part times the distance. These are the four unknowns.
typedef struct {
  bore_vec2 move;
  double gain;               // What the unknowns take off the odd part's squares.
  double least_information;  // Of the move, in its worse direction.
} solution;

static void add_up(layout shape, const bore_patch *patch, float base, double information[4][4],
                   double gradient[4]) {
  bore_floats products[4][4] = {{{0}}}, slopes[4] = {{0}};
  for (int k = shape.stride; k < shape.centre; k += BORE_LANES) {
    const float *even = patch->even + k;
    const bore_floats light = bore_load(even) + base;
    const bore_floats by[] = {
        light * bore_load(patch->x + k), light * bore_load(patch->y + k),
        0.5F * (bore_load(even + 1) - bore_load(even - 1)),
        0.5F * (bore_load(even + shape.stride) - bore_load(even - shape.stride))};
    const bore_floats weights = bore_load(patch->weights + k), odd = bore_load(patch->odd + k);
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
      slopes[i] += weights * by[i] * odd;
#pragma GCC unroll 4
      for (int j = 0; j <= i; j++) products[i][j] += weights * by[i] * by[j];
    }
  }
  for (int i = 0; i < 4; i++) {
    gradient[i] = bore_sum_of_lanes(slopes[i]);
    for (int j = 0; j <= i; j++) information[i][j] = bore_sum_of_lanes(products[i][j]);
  }
}

static bool solve(layout shape, const bore_patch *patch, float base, double light_damping,
                  solution *found) {
  double factor[4][4], step[4];
  add_up(shape, patch, base, factor, step);
  for (int i = 0; i < 2; i++) factor[i][i] *= 1 + light_damping;
  if (!bore_cholesky_factor(4, &factor[0][0])) return false;
  bore_cholesky_forward(4, &factor[0][0], step);
  found->gain = step[0] * step[0] + step[1] * step[1] + step[2] * step[2] + step[3] * step[3];
  bore_cholesky_backward(4, &factor[0][0], step);
  found->move = (bore_vec2){-step[2], -step[3]};
  const double a = factor[2][2], b = factor[3][2], c = factor[3][3];
  found->least_information = a * a * c * c / (a * a + b * b + c * c);
  return true;
}

static void judge(layout shape, const bore_patch *patch, solution last, bore_symmetry *found) {
  enum { ONE, EVEN, IDEAL, EVEN_EVEN, IDEAL_IDEAL, EVEN_IDEAL, ODD_ODD, SUMS };
  bore_floats lanes[SUMS] = {{0}};
  for (int k = shape.stride; k < shape.centre; k += BORE_LANES) {
    const bore_floats weights = bore_load(patch->weights + k), ideal = bore_load(patch->ideal + k);
    const bore_floats even = bore_load(patch->even + k), odd = bore_load(patch->odd + k);
    lanes[ONE] += weights;
    lanes[EVEN] += weights * even;
    lanes[IDEAL] += weights * ideal;
    lanes[EVEN_EVEN] += weights * even * even;
    lanes[IDEAL_IDEAL] += weights * ideal * ideal;
    lanes[EVEN_IDEAL] += weights * even * ideal;
    lanes[ODD_ODD] += weights * odd * odd;
  }
  const double total = bore_sum_of_lanes(lanes[ONE]);
  double means[SUMS];
  for (int i = 0; i < SUMS; i++) means[i] = bore_sum_of_lanes(lanes[i]) / total;
  const double even = means[EVEN_EVEN] - means[EVEN] * means[EVEN];
  const double ideal = means[IDEAL_IDEAL] - means[IDEAL] * means[IDEAL];
  const double shared = means[EVEN_IDEAL] - means[EVEN] * means[IDEAL];
  const double odd = fmax(means[ODD_ODD] - last.gain / total, 0);
  found->sigma = (float)sqrt(odd / last.least_information);
  found->asymmetry = (float)sqrt(odd / even);
  found->likeness = (float)(shared / sqrt(even * ideal));
  found->contrast = (float)(2 * shared / ideal);
}

bool BORE_DEFINE_KERNEL(bore_find_centre)(const bore_plane *plane, const bore_window *window,
                                          bore_centre_search search, bore_patch *patch,
                                          bore_symmetry *found) {
  const layout shape = layout_of(window);
  weigh(window, shape, patch);
  bore_vec2 at = search.start;
  int x = -1, y = -1;
  float base = 0;
  for (int step = 0; step < MOST_STEPS; step++) {
    if (!(at.x >= 0 && at.y >= 0 && at.x < plane->width && at.y < plane->height)) return false;
    if (x != (int)at.x || y != (int)at.y) {
      x = (int)at.x;
      y = (int)at.y;
      base = fetch(plane, x, y, shape, patch->source);
    }
    split((bore_vec2){at.x - x, at.y - y}, shape, patch);
    solution last;
    if (!solve(shape, patch, base, search.light_damping, &last)) return false;
    const bore_vec2 move = last.move;
    const double length = sqrt(move.x * move.x + move.y * move.y);

    // Differences understate a sharp edge's slope, so a whole step would overshoot.
    const double share = length > 1.5 ? 1.35 / length : 0.9;
    at = (bore_vec2){at.x + share * move.x, at.y + share * move.y};
    const double dx = at.x - search.start.x, dy = at.y - search.start.y;
    if (!(dx * dx + dy * dy <= search.leash * search.leash)) return false;
    if (length < search.tolerance) {
      found->centre = at;
      judge(shape, patch, last, found);
      return true;
    }
  }
  return false;
}
