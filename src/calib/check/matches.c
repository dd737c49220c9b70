// Matches between two cameras: their rays lie in one plane with the baseline.
#include "base/sizes.h"
#include "base/status.h"
#include "calib/check/monitor.h"
#include "math/mat3.h"

enum { LEAST_ROWS_A_FRAME = 16 };
static const double STEP = 1e-6, FOCAL_STEP = 1e-3, SHORTEST_BASELINE_M = 1e-3;
static const bore_row_model MODEL = {BORE_PAIR_TERMS, .least_noise = 0.02, .most_noise = 5,
                                     .pattern = 0.03};

// Sampson's distance, in radians. All three are along a's axes.
static double miss_rad(bore_vec3 ray_a, bore_vec3 ray_b, bore_vec3 baseline) {
  const bore_vec3 normal_a = bore_cross(baseline, ray_a), normal_b = bore_cross(baseline, ray_b);
  const double volume = bore_dot(ray_a, normal_b);
  return volume /
         sqrt(bore_dot(normal_a, normal_a) + bore_dot(normal_b, normal_b) - 2 * volume * volume);
}

// The ray that the same pixel would have if the focal length were a step longer, or NaN.
static bore_vec3 refocused(const bore_camera *camera, bore_vec3 ray) {
  bore_vec2 pixel;
  bore_camera_project(camera, ray, &pixel, NULL);
  pixel.x = camera->cx + (pixel.x - camera->cx) / (1 + FOCAL_STEP);
  pixel.y = camera->cy + (pixel.y - camera->cy) / (1 + FOCAL_STEP);
  bore_camera_unproject(camera, pixel, &ray);
  return ray;
}

static bore_vec3 laid_into(bore_vec3 normal, bore_vec3 ray) {
  return bore_unit(bore_subtract(ray, bore_scale(bore_dot(ray, normal), normal)));
}

// In pixels. The derivatives are taken where the rays meet. At the measured rays they would go with
// the noise, which would then pass for a change that shrinks it, such as longer focal lengths.
static void add_match(bore_sensor_pair *pair, const bore_camera *cameras[2], bore_vec2 pixel_a,
                      bore_vec2 pixel_b) {
  bore_vec3 a, b;
  if (!bore_camera_unproject(cameras[0], pixel_a, &a) ||
      !bore_camera_unproject(cameras[1], pixel_b, &b))
    return;
  const bore_mat3 a_from_b = pair->a_from_b.rotation;
  const bore_vec3 baseline = pair->a_from_b.translation;
  const double focal_px =
      fmin(bore_camera_central_focal_px(cameras[0]).x, bore_camera_central_focal_px(cameras[1]).x);
  b = bore_mat3_apply(a_from_b, b);
  bore_residual_row row = {.value = -focal_px * miss_rad(a, b, baseline)};

  const bore_vec3 normal = bore_unit(bore_cross(baseline, bore_add(a, b)));
  a = laid_into(normal, a);
  b = laid_into(normal, b);
  for (int k = 0; k < 3; k++) {
    const bore_vec3 step = bore_scale(STEP, bore_mat3_row(bore_mat3_identity(), k));
    const bore_vec3 turned_b = bore_add(b, bore_cross(step, b));
    row.by[BORE_TERM_SHIFT + k] = focal_px * miss_rad(a, b, bore_add(baseline, step)) / STEP;
    row.by[BORE_TERM_TURN + k] = focal_px * miss_rad(a, turned_b, baseline) / STEP;
  }
  const bore_vec3 own_b = bore_mat3_apply(bore_mat3_transpose(a_from_b), b);
  const bore_vec3 longer_b = bore_mat3_apply(a_from_b, refocused(cameras[1], own_b));
  row.by[BORE_TERM_FOCAL_A] =
      focal_px * miss_rad(refocused(cameras[0], a), b, baseline) / FOCAL_STEP;
  row.by[BORE_TERM_FOCAL_B] = focal_px * miss_rad(a, longer_b, baseline) / FOCAL_STEP;
  bore_pair_window_add(&pair->window, &row);
}

static bore_vec2 pixel_in(size_t sensor, const bore_check_sample *sample, size_t index) {
  const bore_pixel_match *match = sample->matches + index;
  return sensor == sample->sensor ? match->pixel : match->other_pixel;
}

static bool screen(bore_monitor *monitor, bore_sample_stream *stream, size_t sensor,
                   const bore_check_sample *sample) {
  uint64_t fingerprint = 0;
  bool is_finite = true;
  for (size_t i = 0; i < sample->match_count; i++) {
    const bore_vec2 pixel = pixel_in(sensor, sample, i);
    fingerprint = bore_fingerprint(fingerprint, (double[]){pixel.x, pixel.y}, 2);
    is_finite &= isfinite(pixel.x + pixel.y) != 0;
  }
  monitor->checks[sensor].invalid += !is_finite;
  return bore_screen_sample(stream, sample->stamp_ns, fingerprint, &monitor->checks[sensor],
                            &monitor->now_s) != BORE_SAMPLE_UNUSABLE;
}

bore_status bore_monitor_add_matches(bore_monitor *monitor, const bore_check_sample *sample,
                                     bore_reason *reason) {
  const bore_sensor *sensors = monitor->rig.sensors;
  const size_t a = bore_min_size(sample->sensor, sample->other_sensor);
  const size_t b = bore_max_size(sample->sensor, sample->other_sensor);
  if (a == b || b >= monitor->rig.count || sensors[a].kind != BORE_SENSOR_CAMERA ||
      sensors[b].kind != BORE_SENSOR_CAMERA) {
    return bore_fail(reason, BORE_BAD_INPUT, "matches must be between two cameras of the rig");
  }
  bore_sensor_pair *pair = bore_monitor_pair(monitor, sample->kind, a, b, &MODEL);
  if (!pair || sample->match_count == 0) return BORE_OK;
  if (!pair->is_joined || bore_norm(pair->a_from_b.translation) < SHORTEST_BASELINE_M) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "the rig has no baseline between %s and %s; calibrate them together",
                     sensors[a].name, sensors[b].name);
  }
  monitor->checks[sample->other_sensor].samples++;
  const bool is_a_usable = screen(monitor, &pair->pictures[0], a, sample);
  if (!screen(monitor, &pair->pictures[1], b, sample) || !is_a_usable) return BORE_OK;

  // Each frame gets a share of the room, spread over all its matches.
  const bore_camera *cameras[2] = {&sensors[a].camera, &sensors[b].camera};
  const size_t room = bore_pair_window_room(&pair->window);
  const size_t share = bore_min_size(room, bore_max_size(room / 3, LEAST_ROWS_A_FRAME));
  const size_t count = bore_min_size(sample->match_count, share);
  for (size_t k = 0; k < count; k++) {
    const size_t i = k * sample->match_count / count;
    add_match(pair, cameras, pixel_in(a, sample, i), pixel_in(b, sample, i));
  }
  return BORE_OK;
}
