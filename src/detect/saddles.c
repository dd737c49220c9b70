#include "detect/saddles.h"

#include "base/sizes.h"
#include "math/quantile.h"
#include "math/vec2.h"

enum { FEWEST_KEPT = 1000, MOST_KEPT = 30000, PIXELS_PER_KEPT = 150, MOST_OPPOSITES = 32 };

float bore_saddle_symmetry(const bore_plane *plane, const bore_saddle *saddle, double radius) {
  static const bore_vec2 directions[] = {
      {1, 0}, {M_SQRT1_2, M_SQRT1_2}, {0, 1}, {-M_SQRT1_2, M_SQRT1_2}};
  float sum = 0, even = 0, odd = 0, first = 0;
  for (size_t i = 0; i < BORE_COUNT_OF(directions); i++) {
    const bore_vec2 to = bore_vec2_scale(radius, directions[i]);
    const float ahead = bore_plane_sample(plane, (bore_vec2){saddle->x + to.x, saddle->y + to.y});
    const float behind = bore_plane_sample(plane, (bore_vec2){saddle->x - to.x, saddle->y - to.y});
    if (i == 0) first = ahead + behind;
    sum += ahead + behind - first;
    even += (ahead + behind - first) * (ahead + behind - first);
    odd += (ahead - behind) * (ahead - behind);
  }
  even -= sum * sum / 4;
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

bool bore_find_saddles(bore_work *work, const bore_plane *plane, float least_strength,
                       bore_saddles *saddles) {
  const size_t width = (size_t)plane->width, area = width * (size_t)plane->height;
  const size_t kept = bore_min_size(FEWEST_KEPT + area / PIXELS_PER_KEPT, MOST_KEPT);
  const size_t room = bore_round_up(width + 2 * BORE_MAX_LANES, BORE_MAX_LANES);
  *saddles = (bore_saddles){plane, BORE_NEW(work->arena, bore_saddle, 2 * kept), 0};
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
      const float symmetry = bore_saddle_symmetry(plane, saddle, 2.5);
      saddle->merit = saddle->strength * (8 * symmetry - 7);  // None below 7/8.
      if (saddle->merit > bar) insert(saddles, *saddle);
      if (saddles->count == 2 * kept) bar = keep_best(saddles, kept, merits);
    }
  }
  if (saddles->count > kept) keep_best(saddles, kept, merits);
  return true;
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

static bool are_opposites(const bore_saddle *a, const bore_saddle *b) {
  return a->axis[0] * b->axis[0] + a->axis[1] * b->axis[1] < -0.6F &&
         a->strength < 2 * b->strength && b->strength < 2 * a->strength;
}

size_t bore_saddle_opposites(const bore_saddles *saddles, const bore_saddle *centre, float reach,
                             size_t most, const bore_saddle **opposites) {
  float squares[MOST_OPPOSITES + 1];
  const bore_saddle *found[MOST_OPPOSITES + 1], *end = saddles->all + saddles->count;
  float limit = reach * reach;
  size_t count = 0;
  most = bore_min_size(most, MOST_OPPOSITES);
  for (const bore_saddle *other = saddles->all + first_from(saddles, centre->y - reach);
       other < end && other->y <= centre->y + reach; other++) {
    const float dx = other->x - centre->x, dy = other->y - centre->y, square = dx * dx + dy * dy;
    if (square >= limit || !are_opposites(centre, other)) continue;
    size_t place = count;
    for (; place > 0 && squares[place - 1] > square; place--) {
      squares[place] = squares[place - 1];
      found[place] = found[place - 1];
    }
    squares[place] = square;
    found[place] = other;
    count += count < most;
    if (count == most) limit = squares[most - 1];
  }
  for (size_t i = 0; i < count; i++) opposites[i] = found[i];
  return count;
}
