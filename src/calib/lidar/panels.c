// Grows a plane from each place that is flat, and keeps those that end soon on all sides.
#include "calib/lidar/panels.h"

#include "math/cholesky.h"
#include "math/pose.h"
#include "math/quantile.h"
#include "math/vec2.h"

static const double MOST_NOISE_M = 0.04, LEAST_NOISE_M = 0.001;
static const double LEAST_TOLERANCE_M = 0.02;
static const double LEAST_FACING = 0.25;  // The cosine between a board's normal and the ray.
static const double MOST_OVERSIZE = 1.9;  // Of the panel to the pattern, along each side.
enum { LEAST_SEED_POINTS = 8, LEAST_POINTS = 24, REFITS = 3 };

typedef struct {
  bore_sweep sweep;
  bore_vec2 size_m;
  bool *is_spent;    // As a seed.
  uint32_t *visits;  // The number of the last flood that took each return.
  uint32_t flood;
  uint32_t *members;  // Of that flood.
  size_t count;
  bore_ranged_plane plane;
  double *scratch;  // A value for each return.
} grower;

static const bore_return *member(const grower *region, size_t index) {
  return &region->sweep.returns[region->members[index]];
}

static bool is_open(const grower *region, uint32_t index) {
  return index != BORE_NO_RETURN && region->visits[index] != region->flood;
}

static void take(grower *region, uint32_t index) {
  region->visits[index] = region->flood;
  region->members[region->count++] = index;
}

static void start_flood(grower *region, uint32_t seed) {
  region->flood++;
  region->count = 0;
  take(region, seed);
}

// How far beyond the plane a return lies, along its ray.
static double excess_m(const bore_ranged_plane *plane, const bore_return *hit) {
  const double inverse_range = bore_dot(plane->slope, hit->ray);
  return inverse_range > 0 ? hit->range_m - 1 / inverse_range : -INFINITY;
}

static double tolerance_m(const bore_ranged_plane *plane) {
  return fmax(3.5 * plane->noise_m, LEAST_TOLERANCE_M);
}

static bool is_on_plane(const grower *region, const bore_return *hit) {
  return hit && fabs(excess_m(&region->plane, hit)) < tolerance_m(&region->plane);
}

// One Gauss-Newton step in the ranges. With no plane yet, each range stands in for the plane's.
static bool fit_plane(grower *region, bool has_plane) {
  bore_mat3 information = {0};
  bore_vec3 pull = {0};
  for (size_t i = 0; i < region->count; i++) {
    const bore_return *hit = member(region, i);
    const double excess = has_plane ? excess_m(&region->plane, hit) : 0;
    const double range_m = hit->range_m - excess;
    const bore_vec3 by_slope = bore_scale(range_m * range_m, hit->ray);
    information = bore_mat3_add(information, 1, bore_mat3_outer(by_slope, by_slope));
    pull = bore_add(pull, bore_scale(range_m - excess, by_slope));
  }
  bore_mat3 factor = information;
  double slope[3] = {pull.x, pull.y, pull.z};
  if (!bore_cholesky_factor(3, (double *)factor.m)) return false;
  bore_cholesky_solve(3, (double *)factor.m, slope);
  region->plane = (bore_ranged_plane){bore_vec3_from(slope), information, 0};

  // The median keeps what touches the plane from widening the tolerance.
  for (size_t i = 0; i < region->count; i++) {
    region->scratch[i] = fabs(excess_m(&region->plane, member(region, i)));
  }
  const double count = (double)region->count;
  const double median_m = bore_quantile(region->scratch, region->count, 0.5);
  region->plane.noise_m = fmax(1.4826 * median_m * sqrt(count / (count - 3)), LEAST_NOISE_M);
  return region->plane.noise_m < MOST_NOISE_M &&
         bore_dot(bore_unit(region->plane.slope), member(region, 0)->ray) > LEAST_FACING;
}

// Takes the returns around the seed. False unless they span two rings or more.
static bool flood_ball(grower *region, uint32_t seed) {
  const double radius_m = 0.35 * region->size_m.y;
  const bore_vec3 centre_m = bore_return_point(&region->sweep.returns[seed]);
  bool spans_rings = false;
  start_flood(region, seed);
  for (size_t i = 0; i < region->count; i++) {
    for (bore_side side = 0; side < BORE_SIDES; side++) {
      const uint32_t next = member(region, i)->next[side];
      if (!is_open(region, next)) continue;
      const double distance_m =
          bore_distance(bore_return_point(&region->sweep.returns[next]), centre_m);
      if (distance_m > radius_m) continue;
      if (distance_m < radius_m / 3) region->is_spent[next] = true;
      spans_rings |= side >= BORE_ABOVE;
      take(region, next);
    }
  }
  return spans_rings && region->count >= LEAST_SEED_POINTS;
}

// Takes the stretch of a ring that lies on the plane, unless it is as narrow as a post or an arm.
static void take_stretch(grower *region, uint32_t start) {
  const bore_return *returns = region->sweep.returns;
  if (!is_open(region, start) || !is_on_plane(region, &returns[start])) return;
  const size_t before = region->count;
  take(region, start);
  uint32_t ends[2] = {start, start};
  bool joins = false;
  for (bore_side side = BORE_LEFT; side <= BORE_RIGHT; side++) {
    for (uint32_t next = returns[start].next[side];
         next != BORE_NO_RETURN && is_on_plane(region, &returns[next]);
         next = returns[next].next[side]) {
      if (!is_open(region, next)) {
        joins = true;
        break;
      }
      take(region, next);
      ends[side] = next;
    }
  }
  const double width_m =
      returns[start].range_m * bore_distance(returns[ends[0]].ray, returns[ends[1]].ray);
  if (joins || width_m > 0.15 * region->size_m.y) return;
  while (region->count > before) region->visits[region->members[--region->count]] = 0;
}

// False if the plane goes on too far for a board.
static bool flood_plane(grower *region, uint32_t seed) {
  const double reach_m = MOST_OVERSIZE * bore_vec2_norm(region->size_m);
  const bore_vec3 centre_m = bore_return_point(&region->sweep.returns[seed]);
  start_flood(region, seed);
  for (size_t i = 0; i < region->count; i++) {
    if (bore_distance(bore_return_point(member(region, i)), centre_m) > reach_m) return false;
    for (bore_side side = 0; side < BORE_SIDES; side++) {
      take_stretch(region, member(region, i)->next[side]);
    }
  }
  return true;
}

static bool grow(grower *region, uint32_t seed) {
  if (!flood_ball(region, seed) || !fit_plane(region, false)) return false;
  bool is_panel = true;
  for (int i = 0; i < REFITS && is_panel; i++) {
    is_panel =
        flood_plane(region, seed) && region->count >= LEAST_POINTS && fit_plane(region, true);
  }
  for (size_t i = 0; i < region->count; i++) region->is_spent[region->members[i]] = true;
  return is_panel;
}

static bore_vec3 on_plane(const bore_ranged_plane *plane, bore_vec3 ray) {
  return bore_scale(1 / bore_dot(plane->slope, ray), ray);
}

// The ray beside a return. One along the ring that met nothing lies opposite the other neighbour.
static bool ray_beside(const bore_sweep *sweep, const bore_return *hit, bore_side side,
                       bore_vec3 *ray) {
  const bore_return *next = bore_beside(sweep, hit, side);
  const bore_return *opposite = bore_beside(sweep, hit, side ^ 1);
  if (next) *ray = next->ray;
  if (side >= BORE_ABOVE || !opposite) return next;
  const bore_vec3 step = bore_subtract(hit->ray, opposite->ray);
  if (!next || bore_distance(next->ray, hit->ray) > 2.5 * bore_norm(step)) {
    *ray = bore_add(hit->ray, step);
  }
  return true;
}

// Lists the places where rays pass behind the region. False if most of its border is not so.
static bool trace_rim(const grower *region, bore_rim *rims, size_t *count) {
  double border_m = 0, free_m = 0;
  *count = 0;
  for (size_t i = 0; i < region->count; i++) {
    const bore_return *hit = member(region, i);
    for (bore_side side = 0; side < BORE_SIDES; side++) {
      const bore_return *next = bore_beside(&region->sweep, hit, side);
      const bore_return *across = bore_beside(&region->sweep, hit, side ^ 2);
      bore_vec3 ray;
      if (next && !is_open(region, hit->next[side])) continue;
      if (!ray_beside(&region->sweep, hit, side, &ray)) continue;
      const double length_m = across ? hit->range_m * bore_distance(across->ray, hit->ray) : 0;
      border_m += length_m;
      if (next && excess_m(&region->plane, next) < 2 * tolerance_m(&region->plane)) continue;
      free_m += length_m;
      const bore_vec3 inside_m = on_plane(&region->plane, hit->ray);
      const bore_vec3 step_m = bore_subtract(on_plane(&region->plane, ray), inside_m);
      rims[(*count)++] = (bore_rim){bore_add(inside_m, bore_scale(0.5, step_m)), step_m};
    }
  }
  return free_m > 0.6 * border_m;
}

// Rims along the rings are the sharp ones. Those between rings only fill the room that is left.
static void keep_rims(const bore_rim *rims, size_t count, bore_panel *panel) {
  double mean_m = 0;
  for (size_t i = 0; i < count; i++) mean_m += bore_norm(rims[i].step_m) / (double)count;
  size_t sharp_count = 0;
  for (size_t i = 0; i < count; i++) sharp_count += bore_norm(rims[i].step_m) < mean_m / 2;
  const size_t counts[2] = {count - sharp_count, sharp_count};
  size_t seen[2] = {0};
  for (size_t i = 0; i < count; i++) {
    const bool is_sharp = bore_norm(rims[i].step_m) < mean_m / 2;
    const size_t stride = counts[is_sharp] / (BORE_MOST_RIMS / 2) + 1;
    if (seen[is_sharp]++ % stride == 0) panel->rims[panel->rim_count++] = rims[i];
  }
}

// Sets the panel's frame from the least rectangle around its rims, and returns the sides.
static bore_vec2 frame_panel(bore_panel *panel) {
  enum { TURNS = 45 };
  const bore_vec3 z = bore_unit(panel->plane.slope), first = bore_perpendicular(z);
  const bore_vec3 second = bore_cross(z, first);
  bore_vec2 best_m = {INFINITY, INFINITY};
  for (int turn = 0; turn < TURNS; turn++) {
    const double angle_rad = M_PI / 2 * turn / TURNS;
    const bore_vec3 x =
        bore_add(bore_scale(cos(angle_rad), first), bore_scale(sin(angle_rad), second));
    const bore_vec3 y = bore_cross(z, x);
    bore_vec2 low = {INFINITY, INFINITY}, high = {-INFINITY, -INFINITY};
    for (const bore_rim *rim = panel->rims; rim < panel->rims + panel->rim_count; rim++) {
      const bore_vec3 inside_m = bore_subtract(rim->middle_m, bore_scale(0.5, rim->step_m));
      const bore_vec2 at = {bore_dot(x, inside_m), bore_dot(y, inside_m)};
      low = (bore_vec2){fmin(low.x, at.x), fmin(low.y, at.y)};
      high = (bore_vec2){fmax(high.x, at.x), fmax(high.y, at.y)};
    }
    const bore_vec2 size_m = bore_vec2_sub(high, low), middle = bore_vec2_add(low, 0.5, size_m);
    if (size_m.x * size_m.y >= best_m.x * best_m.y) continue;
    best_m = (bore_vec2){fmax(size_m.x, size_m.y), fmin(size_m.x, size_m.y)};
    const bore_vec3 along = size_m.x > size_m.y ? x : y;
    const bore_vec3 foot_m = on_plane(&panel->plane, z);
    panel->lidar_from_panel =
        (bore_pose){bore_mat3_transpose(bore_mat3_from_rows(along, bore_cross(z, along), z)),
                    bore_add(foot_m, bore_add(bore_scale(middle.x, x), bore_scale(middle.y, y)))};
  }
  return best_m;
}

static bool describe(const grower *region, bore_rim *rims, bore_panel *panel) {
  size_t rim_count = 0;
  if (!trace_rim(region, rims, &rim_count)) return false;
  *panel = (bore_panel){.plane = region->plane, .points = region->count};
  keep_rims(rims, rim_count, panel);
  const bore_vec2 size_m = frame_panel(panel);
  const bore_vec2 ratio = {size_m.x / region->size_m.x, size_m.y / region->size_m.y};
  const double usual = 1.1;  // With a margin.
  panel->likeness = exp(-fabs(log(ratio.x / usual)) - fabs(log(ratio.y / usual)));
  return ratio.x > 0.7 && ratio.y > 0.5 && fmax(ratio.x, ratio.y) < MOST_OVERSIZE;
}

// A panel that is found again replaces itself if it has grown. A full list loses its least likely.
static void offer(bore_panels *found, const bore_panel *panel, double same_m) {
  bore_panel *worst = found->panels;
  for (bore_panel *other = found->panels; other < found->panels + found->count; other++) {
    if (bore_distance(other->lidar_from_panel.translation, panel->lidar_from_panel.translation) <
        same_m) {
      if (panel->points > other->points) *other = *panel;
      return;
    }
    if (other->likeness < worst->likeness) worst = other;
  }
  if (found->count < BORE_MOST_PANELS) {
    found->panels[found->count++] = *panel;
  } else if (panel->likeness > worst->likeness) {
    *worst = *panel;
  }
}

bool bore_find_panels(bore_work *work, const bore_points *points, bore_vec2 size_m,
                      bore_panels *found) {
  const bore_arena_mark mark = work->arena->top;
  grower region = {.size_m = size_m};
  if (!bore_sweep_build(work, points, (bore_cone){.cosine = -1}, &region.sweep)) return false;
  const size_t count = region.sweep.count;
  region.is_spent = BORE_NEW_ZEROS(work->arena, bool, count);
  region.visits = BORE_NEW_ZEROS(work->arena, uint32_t, count);
  region.members = BORE_NEW(work->arena, uint32_t, count);
  region.scratch = BORE_NEW(work->arena, double, count);
  bore_rim *rims = BORE_NEW(work->arena, bore_rim, BORE_SIDES * count);
  if (work->arena->exhausted) return false;

  found->count = 0;
  for (uint32_t seed = 0; seed < count; seed++) {
    if (seed % 4096 == 0 && !bore_work_continues(work)) return false;
    bore_panel panel;
    if (region.is_spent[seed] || !grow(&region, seed) || !describe(&region, rims, &panel)) continue;
    offer(found, &panel, 0.3 * size_m.y);
  }
  bore_arena_rewind(work->arena, mark);
  return true;
}
