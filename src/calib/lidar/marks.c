#include "calib/lidar/marks.h"

#include "calib/lidar/sweep.h"
#include "math/pose.h"
#include "math/quantile.h"
#include "math/vec2.h"

static const double WIDEST_RAD = 1.1;  // From the camera's axis.
static const double LEAST_JUMP_M = 0.15, LEAST_JUMP_SHARE = 0.04;
enum { PATCH_COLUMNS = 8, PATCH_ROWS = BORE_PATCHES / PATCH_COLUMNS };

typedef struct {
  const bore_lidar_scene *scene;
  const bore_camera *camera;
  bore_pose guess;
  bore_sweep sweep;
  double step_rad;             // Between the rays of a ring.
  double lowest_z, highest_z;  // Of the rays.
  double usual_intensity;      // 0 if there is none.
  bore_mark *candidates;       // Room for two for each return.
  size_t count;
  double *scratch;  // Likewise.
} survey;

static double jump_m(const bore_return *hit) {
  return fmax(LEAST_JUMP_M, LEAST_JUMP_SHARE * hit->range_m);
}

// The neighbour on a side, unless rays of the ring between the two met nothing.
static const bore_return *adjacent(const survey *scan, const bore_return *hit, bore_side side) {
  const bore_return *next = bore_beside(&scan->sweep, hit, side);
  if (!next || side >= BORE_ABOVE) return next;
  return bore_distance(next->ray, hit->ray) < 3.5 * scan->step_rad ? next : NULL;
}

// How far the neighbour lies behind the return, and behind its surface if that went on. On a plane
// the inverse of the range changes evenly, so a road seen at a glance has no jumps.
static double drop_m(const survey *scan, const bore_return *hit, bore_side side) {
  const bore_return *next = adjacent(scan, hit, side), *opposite = adjacent(scan, hit, side ^ 1);
  if (!next) return INFINITY;
  const double drop = next->range_m - hit->range_m;
  if (!opposite || drop < jump_m(hit)) return drop;
  const double ratio = bore_distance(next->ray, hit->ray) / bore_distance(opposite->ray, hit->ray);
  const double fall = fabs(1 / opposite->range_m - 1 / hit->range_m);
  return 1 / hit->range_m - 1 / next->range_m < 3 * fmax(ratio, 1) * fall ? 0 : drop;
}

static bool is_level(const survey *scan, const bore_return *hit, bore_side side) {
  const bore_return *next = adjacent(scan, hit, side);
  return next && fabs(next->range_m - hit->range_m) < jump_m(hit);
}

static void offer(survey *scan, bore_vec3 from_m, bore_vec3 to_m, double weight, bore_cue cue) {
  const bore_vec3 ends[2] = {bore_transform(&scan->guess, from_m),
                             bore_transform(&scan->guess, to_m)};
  const bore_image *image = &scan->scene->image;
  bore_vec2 from, to;
  if (ends[0].z < cos(WIDEST_RAD) * bore_norm(ends[0]) ||
      !bore_camera_project(scan->camera, ends[0], &from, NULL) ||
      !bore_camera_project(scan->camera, ends[1], &to, NULL)) {
    return;
  }
  const bore_vec2 share = {from.x / (double)image->width, from.y / (double)image->height};
  const bore_vec2 step = bore_vec2_sub(to, from);
  const double gap_px = bore_vec2_norm(step);
  if (!(share.x >= 0 && share.x < 1 && share.y >= 0 && share.y < 1 && gap_px > 0)) return;
  const int patch = (int)(share.y * PATCH_ROWS) * PATCH_COLUMNS + (int)(share.x * PATCH_COLUMNS);
  scan->candidates[scan->count++] = (bore_mark){.middle_m = bore_scale(0.5, bore_add(from_m, to_m)),
                                                .across = bore_vec2_scale(1 / gap_px, step),
                                                .half_gap_px = gap_px / 2,
                                                .weight = weight,
                                                .cue = cue,
                                                .patch = (uint16_t)patch};
}

static bool is_between_rings(const survey *scan, const bore_return *hit,
                             const bore_return *opposite) {
  const double beyond = hit->ray.z + 2 * (hit->ray.z - opposite->ray.z);
  return beyond > scan->lowest_z && beyond < scan->highest_z;
}

// An outline counts for as much as it goes on to either hand, which leaves out most of a bush.
static void offer_outline(survey *scan, const bore_return *hit, bore_side side) {
  if (!(drop_m(scan, hit, side) > jump_m(hit))) return;
  const bore_return *next = adjacent(scan, hit, side), *opposite = adjacent(scan, hit, side ^ 1);
  const bool is_solid = is_level(scan, hit, side ^ 1);
  if (!next && !opposite) return;
  // Rings are spaced in many ways, so a missing one may be the end of the sensor's view.
  if (side >= BORE_ABOVE && !(is_solid && (next || is_between_rings(scan, hit, opposite)))) return;
  double weight = is_solid ? 1 : 0;
  for (bore_side hand = (side ^ 2) & 2; hand < ((side ^ 2) & 2) + 2; hand++) {
    const bore_return *along = hit;
    for (int i = 0; i < 2 && is_level(scan, along, hand); i++) {
      along = bore_beside(&scan->sweep, along, hand);
      weight += drop_m(scan, along, side) > jump_m(along) ? 1 : 0.25;
    }
  }
  if (weight < 1.5) return;
  const bore_vec3 beyond = next ? next->ray : bore_subtract(bore_scale(2, hit->ray), opposite->ray);
  offer(scan, bore_return_point(hit), bore_scale(hit->range_m, beyond), weight, BORE_CUE_DEPTH);
}

static double intensity_of(const survey *scan, const bore_return *hit) {
  const float value = scan->scene->intensity[hit->row];
  return value > 0 && isfinite(value) ? value : 0;
}

// With the next return outward, to halve the speckle.
static double side_intensity(const survey *scan, const bore_return *hit, bore_side side) {
  const bore_return *next = is_level(scan, hit, side) ? adjacent(scan, hit, side) : hit;
  return (intensity_of(scan, hit) + intensity_of(scan, next)) / 2;
}

// The rise of intensity from a return to its neighbour on the same surface, from -1 to 1.
static double rise_of(const survey *scan, const bore_return *hit, bore_side side) {
  const bore_return *next = hit ? adjacent(scan, hit, side) : NULL;
  if (!next || drop_m(scan, hit, side) > jump_m(hit) ||
      drop_m(scan, next, side ^ 1) > jump_m(next)) {
    return 0;
  }
  const bool is_along = side < BORE_ABOVE;
  const double here = side_intensity(scan, hit, is_along ? side ^ 1 : BORE_LEFT);
  const double there = side_intensity(scan, next, is_along ? side : BORE_LEFT);
  return (there - here) / (there + here + scan->usual_intensity);
}

static void offer_paint(survey *scan, const bore_return *hit, bore_side side) {
  const double rise = rise_of(scan, hit, side);
  if (fabs(rise) < 0.05) return;
  const bore_return *next = adjacent(scan, hit, side);
  if (side < BORE_ABOVE && (rise_of(scan, next, side) / rise > 1 ||
                            rise_of(scan, adjacent(scan, hit, side ^ 1), side) / rise > 1)) {
    return;
  }
  const bore_vec3 dark_m = bore_return_point(rise > 0 ? hit : next);
  const bore_vec3 bright_m = bore_return_point(rise > 0 ? next : hit);
  offer(scan, dark_m, bright_m, fabs(rise), BORE_CUE_INTENSITY);
}

static void measure(survey *scan) {
  const bore_return *returns = scan->sweep.returns;
  size_t count = 0;
  for (size_t i = 0; i < scan->sweep.count; i++) {
    const bore_return *next = bore_beside(&scan->sweep, &returns[i], BORE_LEFT);
    scan->lowest_z = fmin(scan->lowest_z, returns[i].ray.z);
    scan->highest_z = fmax(scan->highest_z, returns[i].ray.z);
    if (next) scan->scratch[count++] = bore_distance(next->ray, returns[i].ray);
  }
  if (count > 0) scan->step_rad = bore_quantile(scan->scratch, count, 0.5);
  count = 0;
  for (size_t i = 0; scan->scene->intensity && i < scan->sweep.count; i++) {
    scan->scratch[count] = intensity_of(scan, &returns[i]);
    count += scan->scratch[count] > 0;
  }
  if (count > 0) scan->usual_intensity = bore_quantile(scan->scratch, count, 0.5);
}

// Keeps the strongest candidates. A crowded patch counts for less than its number.
static void keep(survey *scan, uint16_t number, size_t quota, bore_marks *found) {
  for (size_t i = 0; i < scan->count; i++) {
    const double tie_break = 1e-6 * (double)((uint32_t)i * 2654435761U >> 22);
    scan->scratch[i] = scan->candidates[i].weight += tie_break;
  }
  const double least =
      scan->count > quota ? bore_select_rank(scan->scratch, scan->count, scan->count - quota) : 0;
  const size_t first = found->count;
  double crowds[BORE_PATCHES] = {0};
  for (size_t i = 0; i < scan->count && found->count < first + quota; i++) {
    if (scan->candidates[i].weight < least) continue;
    found->marks[found->count++] = scan->candidates[i];
    crowds[scan->candidates[i].patch]++;
  }
  for (bore_mark *mark = found->marks + first; mark < found->marks + found->count; mark++) {
    mark->weight /= sqrt(10 + crowds[mark->patch]);
    mark->scene = number;
    mark->patch = (uint16_t)((mark->patch + 19 * number) % BORE_PATCHES);
  }
  scan->count = 0;
}

// What the camera sees, with a margin that gives the returns at the image's rim their neighbours.
static bore_cone view_of(const bore_camera *camera, const bore_image *image,
                         bore_mat3 camera_from_lidar) {
  const double margin_rad = 0.1;
  double along_x_rad = 0, along_y_rad = 0, widest_rad = 0;
  for (int i = 0; i < 9; i++) {
    const int column = i % 3, row = i / 3;
    const bore_vec2 pixel = {column * (double)image->width / 2, row * (double)image->height / 2};
    bore_vec3 ray;
    if (!bore_camera_unproject(camera, pixel, &ray)) ray = (bore_vec3){1, 1, 0};
    along_x_rad = fmax(along_x_rad, atan2(fabs(ray.x), ray.z));
    along_y_rad = fmax(along_y_rad, atan2(fabs(ray.y), ray.z));
    widest_rad = fmax(widest_rad, atan2(hypot(ray.x, ray.y), ray.z));
  }
  bore_cone view = {.axis = bore_mat3_row(camera_from_lidar, 2),
                    .cosine = cos(fmin(widest_rad, WIDEST_RAD) + margin_rad)};
  for (int wall = 0; wall < 4; wall++) {
    const double angle_rad = fmin(wall < 2 ? along_x_rad : along_y_rad, WIDEST_RAD) + margin_rad;
    const bore_vec3 sideways = bore_mat3_row(camera_from_lidar, wall / 2);
    view.walls[wall] =
        bore_add(bore_scale(tan(angle_rad), view.axis), bore_scale(wall % 2 ? 1 : -1, sideways));
  }
  return view;
}

bool bore_find_marks(bore_work *work, const bore_lidar_scene *scene, const bore_camera *camera,
                     bore_pose guess, uint16_t number, size_t quota, bore_marks *found) {
  const bore_arena_mark start = work->arena->top;
  survey scan = {.scene = scene, .camera = camera, .guess = guess};
  const bore_cone view = view_of(camera, &scene->image, guess.rotation);
  if (!bore_sweep_build(work, &scene->points, view, &scan.sweep)) return false;
  scan.candidates = BORE_NEW(work->arena, bore_mark, 2 * scan.sweep.count);
  scan.scratch = BORE_NEW(work->arena, double, 2 * scan.sweep.count);
  if (work->arena->exhausted) return false;
  measure(&scan);

  const bore_return *first = scan.sweep.returns, *end = first + scan.sweep.count;
  for (bore_side side = BORE_LEFT; side < BORE_SIDES; side += 2) {
    for (const bore_return *hit = first; hit < end; hit++) {
      offer_outline(&scan, hit, side);
      offer_outline(&scan, hit, side ^ 1);
    }
    keep(&scan, number, quota / 4, found);
    for (const bore_return *hit = first; hit < end && scan.usual_intensity > 0; hit++) {
      offer_paint(&scan, hit, side);
    }
    keep(&scan, number, quota / 4, found);
  }
  bore_arena_rewind(work->arena, start);
  return bore_work_continues(work);
}
