#include "armor/window/window.h"

#include <string.h>

#include "armor/frame.h"
#include "armor/single.h"
#include "armor/window/scan.h"
#include "base/sizes.h"

// So sharp a loss has a dip for each corner, and a descent would stop in the nearest. So the whole
// range is scanned, and each dip that may be the deepest is scanned again more finely.
enum { STEPS_PER_DEGREE = 10, MOST_YAWS = 180 * STEPS_PER_DEGREE + 2, FINE_YAWS = 16 };
static const float contender_margin = 1;

typedef struct {
  bore_plate_type type;
  int64_t id;
  size_t number;
  double camera_x_m;
  size_t count;
  bore_plate_path plates[BORE_MOST_WINDOW_FRAMES];  // The newest first.
} window;

struct bore_windows {
  const bore_track_options *options;
  window *last, *next;  // One for each sighting of the last frame that had any, and of this one.
  size_t last_count, started;
  int64_t last_ns;
  float scores[MOST_YAWS + BORE_MAX_LANES];
};

bore_windows *bore_windows_create(const bore_track_options *options, bore_arena *arena) {
  bore_windows *windows = BORE_NEW_ZEROS(arena, bore_windows, 1);
  if (!windows) return NULL;
  windows->options = options;
  windows->last = BORE_NEW_ZEROS(arena, window, BORE_MOST_DETECTIONS);
  windows->next = BORE_NEW_ZEROS(arena, window, BORE_MOST_DETECTIONS);
  return arena->exhausted ? NULL : windows;
}

void bore_windows_clear(bore_windows *windows) {
  windows->last_count = 0;
}

// axis . (middle + arm turned by the yaw), as a form in (cos yaw, sin yaw, 1).
static void write_form(bore_vec3 axis, bore_vec3 middle, bore_vec3 arm, double scale,
                       float form[3]) {
  form[0] = (float)(scale * (axis.x * arm.x + axis.y * arm.y));
  form[1] = (float)(scale * (axis.y * arm.x - axis.x * arm.y));
  form[2] = (float)(scale * (axis.z * arm.z + bore_dot(axis, middle)));
}

static bore_plate_path trace(const bore_sighting *sighting, bore_vec3 middle, double cauchy_px) {
  const bore_mat3 tilt = bore_turn_about(1, sighting->shape->tilt_rad);
  const double nearness = 1 / bore_norm(middle);
  bore_plate_path path;
  for (size_t c = 0; c < 4; c++) {
    const bore_corner_ray *corner = &sighting->corners[c];
    const bore_vec3 arm = bore_mat3_apply(tilt, bore_plate_corner(sighting->shape, c));
    write_form(corner->du, middle, arm, nearness / cauchy_px, path.corners[c].u);
    write_form(corner->dv, middle, arm, nearness / cauchy_px, path.corners[c].v);
    write_form(corner->ray, middle, arm, nearness, path.corners[c].depth);
  }
  return path;
}

// The last frame's window that is nearest along the camera's x, unless that is a jump.
static const window *find_history(const bore_windows *windows, const window *newest) {
  const window *nearest = NULL;
  double least_m = windows->options->window.jump_m;
  for (size_t i = 0; i < windows->last_count; i++) {
    const window *old = &windows->last[i];
    const double apart_m = fabs(old->camera_x_m - newest->camera_x_m);
    if (old->type != newest->type || old->id != newest->id || apart_m > least_m) continue;
    nearest = old;
    least_m = apart_m;
  }
  return nearest;
}

static void slide(bore_windows *windows, const bore_sighting *sighting, bore_vec3 middle,
                  window *slid) {
  const bore_window_options *options = &windows->options->window;
  slid->type = sighting->type;
  slid->id = sighting->id;
  slid->camera_x_m = bore_dot(bore_mat3_column(sighting->world_from_camera.rotation, 0), middle);
  slid->plates[0] = trace(sighting, middle, options->yaw_cauchy_px);
  const window *history = find_history(windows, slid);
  slid->number = history ? history->number : ++windows->started;
  slid->count = history ? bore_min_size(history->count + 1, options->frames) : 1;
  if (history) memcpy(slid->plates + 1, history->plates, (slid->count - 1) * sizeof *slid->plates);
}

static double best_yaw(bore_windows *windows, const window *seen, double heading_rad) {
  const bore_simd simd = windows->options->simd;
  const double limit_rad = windows->options->window.yaw_limit_rad;
  const double steps = ceil(2 * limit_rad / BORE_DEGREE * STEPS_PER_DEGREE);
  const bore_yaw_grid all = {heading_rad - limit_rad, 2 * limit_rad / steps, (size_t)steps + 1};
  float *scores = windows->scores;
  const float least = BORE_KERNEL(simd, bore_scan_window)(seen->plates, seen->count, all, scores);

  double yaw_rad = heading_rad;
  float deepest = INFINITY;
  for (size_t i = 0; i < all.count; i++) {
    if (scores[i] > least + contender_margin) continue;
    const size_t before = i - (i > 0), after = i + (i + 1 < all.count);
    if (scores[before] < scores[i] || scores[after] < scores[i]) continue;
    const bore_yaw_grid dip = {all.first_rad + all.step_rad * (double)before,
                               all.step_rad * (double)(after - before) / (FINE_YAWS - 1),
                               FINE_YAWS};
    float fine[FINE_YAWS];
    BORE_KERNEL(simd, bore_scan_window)(seen->plates, seen->count, dip, fine);
    for (size_t k = 0; k < FINE_YAWS; k++) {
      if (fine[k] < deepest) yaw_rad = dip.first_rad + dip.step_rad * (double)k;
      deepest = fminf(deepest, fine[k]);
    }
  }
  return yaw_rad;
}

static bool estimate(bore_windows *windows, const bore_moment *moment, size_t index, window *slid) {
  const bore_window_options *options = &windows->options->window;
  const bore_sighting *sighting = &moment->sightings[index];
  const bore_pose *camera = &sighting->world_from_camera;
  bore_pose poses[2];
  if (!bore_sighting_ippe(sighting, poses)) return false;
  bore_upright plate = {.from_camera_m = bore_subtract(poses[0].translation, camera->translation)};
  slide(windows, sighting, plate.from_camera_m, slid);
  plate.yaw_rad = best_yaw(windows, slid, bore_azimuth(bore_mat3_column(camera->rotation, 2)));
  if (options->refine_translation) {
    plate = bore_refit_position(sighting, plate, options->translation_cauchy_px,
                                options->translation_limit_m, moment->arena);
  }
  const bore_upright mirror = {plate.from_camera_m,
                               2 * bore_azimuth(sighting->direction) - plate.yaw_rad};
  const bore_pose rival = bore_upright_pose(sighting, mirror);
  bore_estimate_upright(moment, index, bore_upright_pose(sighting, plate), &rival);
  moment->estimates[index]->track = slid->number;
  moment->estimates[index]->frames_seen = slid->count;
  return true;
}

void bore_windows_update(bore_windows *windows, const bore_moment *moment) {
  if (moment->count == 0) return;
  if (bore_seconds_between(windows->last_ns, moment->stamp_ns) > windows->options->lost_s) {
    bore_windows_clear(windows);
  }
  window *next = windows->next;
  size_t count = 0;
  for (size_t i = 0; i < moment->count; i++) {
    if (estimate(windows, moment, i, &next[count])) {
      count++;
    } else {
      moment->estimates[i]->skipped = BORE_NO_PLATE_FITS;
    }
  }
  windows->next = windows->last;
  windows->last = next;
  windows->last_count = count;
  windows->last_ns = moment->stamp_ns;
}
