#include "detect/saddles.h"

#include "base/sizes.h"
#include "math/quantile.h"

enum { FEWEST_KEPT = 1000, MOST_KEPT = 30000, PIXELS_PER_KEPT = 150 };

static int blend(const uint16_t *at, int width, const int weights[4]) {
  return weights[0] * at[0] + weights[1] * at[1] + weights[2] * at[width] +
         weights[3] * at[width + 1];
}

float bore_saddle_symmetry(const bore_plane *plane, const bore_saddle *saddle, int radius) {
  const int x = (int)saddle->x, y = (int)saddle->y, width = plane->width;
  if (x < radius || y < radius || x + radius + 1 >= width || y + radius + 1 >= plane->height)
    return NAN;

  // At whole offsets, all samples share their bilinear weights.
  const int slant = (7 * radius + 4) / 10, right = (int)(64 * (saddle->x - (float)x)),
            down = (int)(64 * (saddle->y - (float)y));
  const int offsets[] = {radius, slant * (width + 1), radius * width, slant * (width - 1)};
  const int weights[] = {(64 - right) * (64 - down), right * (64 - down), (64 - right) * down,
                         right * down};
  const uint16_t *centre = bore_plane_row(plane, y) + x;
  int sums[4];
  float odd = 0, even = 0;
  for (int i = 0; i < 4; i++) {
    const int ahead = blend(centre + offsets[i], width, weights),
              behind = blend(centre - offsets[i], width, weights);
    sums[i] = (ahead + behind) / 4;
    odd += (float)(ahead - behind) * (float)(ahead - behind);
  }
  const int mean = (sums[0] + sums[1] + sums[2] + sums[3]) / 4;
  for (int i = 0; i < 4; i++) even += 16 * (float)(sums[i] - mean) * (float)(sums[i] - mean);
  return even / (even + odd);
}

// Keeps the saddles sorted by y. Of two that are the same point, the first stays.
static void insert(bore_saddles *saddles, bore_saddle saddle) {
  bore_saddle *all = saddles->all;
  for (size_t i = saddles->count; i-- > 0 && all[i].y > saddle.y - 1;) {
    if (fabsf(all[i].x - saddle.x) < 1 && all[i].y < saddle.y + 1) return;
  }
  size_t place = saddles->count++;
  for (; place > 0 && all[place - 1].y > saddle.y; place--) all[place] = all[place - 1];
  all[place] = saddle;
}

// Returns the merit that a saddle must exceed from now on.
static float keep_best(bore_saddles *saddles, size_t kept, double *merits) {
  const size_t count = saddles->count;
  for (size_t i = 0; i < count; i++) merits[i] = saddles->all[i].merit;
  const float bar = (float)bore_select_rank(merits, count, count - kept);
  size_t ties = kept;  // A drawn board's saddles are all alike.
  for (size_t i = 0; i < count; i++) ties -= saddles->all[i].merit > bar;
  saddles->count = 0;
  for (size_t i = 0; i < count; i++) {
    const bore_saddle saddle = saddles->all[i];
    if (saddle.merit < bar || (saddle.merit == bar && ties == 0)) continue;
    ties -= saddle.merit == bar;
    saddles->all[saddles->count++] = saddle;
  }
  return bar;
}

static bool make_columns(bore_arena *arena, bore_saddles *saddles) {
  const size_t room = saddles->count + BORE_MAX_LANES;
  float *floats = BORE_NEW_ZEROS(arena, float, 5 * room);
  if (!floats) return false;
  saddles->columns = (bore_saddle_columns){floats, floats + room, floats + 2 * room,
                                           floats + 3 * room, floats + 4 * room};
  const bore_saddle_columns *to = &saddles->columns;
  for (size_t i = 0; i < saddles->count; i++) {
    const bore_saddle *saddle = &saddles->all[i];
    to->x[i] = saddle->x;
    to->y[i] = saddle->y;
    to->strength[i] = saddle->strength;
    to->cosine[i] = saddle->axis[0];
    to->sine[i] = saddle->axis[1];
  }
  return true;
}

bool bore_find_saddles(bore_work *work, const bore_plane *plane, float least_strength,
                       bore_saddles *saddles) {
  const size_t width = (size_t)plane->width, area = width * (size_t)plane->height;
  const size_t kept = bore_min_size(FEWEST_KEPT + area / PIXELS_PER_KEPT, MOST_KEPT);
  const size_t room = bore_round_up(width + 2 * BORE_MAX_LANES, BORE_MAX_LANES);
  *saddles = (bore_saddles){
      .plane = plane, .simd = work->simd, .all = BORE_NEW(work->arena, bore_saddle, 2 * kept)};
  double *merits = BORE_NEW(work->arena, double, 2 * kept);
  bore_saddle *in_row = BORE_NEW(work->arena, bore_saddle, width);
  float *floats = BORE_NEW_ZEROS(work->arena, float, 4 * room);
  if (!bore_work_continues(work)) return false;

  bore_smooth_rows rows = {floats, floats + room, floats + 2 * room, floats + 3 * room};
  float bar = least_strength;
  for (int y = 2; y < plane->height - 2; y++) {
    rows = (bore_smooth_rows){rows.middle, rows.below, rows.above, rows.scratch};
    BORE_KERNEL(work->simd, bore_smooth_row)(plane, y, &rows);
    if (y < 4) continue;
    const size_t count =
        BORE_KERNEL(work->simd, bore_saddles_in_row)(&rows, plane->width, bar, in_row);
    for (bore_saddle *saddle = in_row; saddle < in_row + count; saddle++) {
      saddle->y += (float)(y - 1);
      const float symmetry = bore_saddle_symmetry(plane, saddle, 3);
      saddle->merit = saddle->strength * (8 * symmetry - 7);  // None below 7/8.
      if (saddle->merit > bar) insert(saddles, *saddle);
      if (saddles->count == 2 * kept) bar = keep_best(saddles, kept, merits);
    }
  }
  if (saddles->count > kept) keep_best(saddles, kept, merits);
  return make_columns(work->arena, saddles);
}

static size_t first_from(const bore_saddles *saddles, double y) {
  size_t low = 0, high = saddles->count;
  while (low < high) {
    const size_t middle = (low + high) / 2;
    if (saddles->all[middle].y < y) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

const bore_saddle *bore_saddle_near(const bore_saddles *saddles, bore_vec2 pixel, double reach_px,
                                    bore_vec2 bright) {
  const bore_vec2 point = bore_plane_from_image(saddles->plane, pixel);
  const double reach = reach_px / saddles->plane->scale;
  const double cosine = bright.x * bright.x - bright.y * bright.y, sine = 2 * bright.x * bright.y;
  const bore_saddle *nearest = NULL, *end = saddles->all + saddles->count;
  double least = reach * reach;
  for (const bore_saddle *saddle = saddles->all + first_from(saddles, point.y - reach);
       saddle < end && saddle->y <= point.y + reach; saddle++) {
    const double dx = saddle->x - point.x, dy = saddle->y - point.y;
    if (dx * dx + dy * dy >= least || saddle->axis[0] * cosine + saddle->axis[1] * sine < 0)
      continue;
    least = dx * dx + dy * dy;
    nearest = saddle;
  }
  return nearest;
}

size_t bore_saddle_opposites(const bore_saddles *saddles, const bore_saddle *centre, float reach,
                             const bore_saddle *opposites[BORE_MOST_OPPOSITES]) {
  const bore_saddle_range range = {first_from(saddles, centre->y - reach),
                                   first_from(saddles, centre->y + reach)};
  return BORE_KERNEL(saddles->simd, bore_nearest_opposites)(saddles, range, centre, reach,
                                                            opposites);
}
