#include "armor/options.h"

#include "armor/plate.h"
#include "base/sizes.h"
#include "base/status.h"

const char *bore_plate_type_name(bore_plate_type type) {
  static const char *const names[] = {"small", "large", "outpost"};
  return (size_t)type < BORE_COUNT_OF(names) ? names[type] : NULL;
}

const char *bore_track_method_name(bore_track_method method) {
  static const char *const names[] = {"vehicle", "frame", "window", "ippe"};
  return (size_t)method < BORE_COUNT_OF(names) ? names[method] : NULL;
}

bore_track_options bore_track_defaults(void) {
  return (bore_track_options){
      .shapes = {[BORE_PLATE_SMALL] = {0.135, 0.055, 15 * BORE_DEGREE, 4, 0},
                 [BORE_PLATE_LARGE] = {0.225, 0.055, 15 * BORE_DEGREE, 4, 0},
                 [BORE_PLATE_OUTPOST] = {0.135, 0.055, -15 * BORE_DEGREE, 3, 0.2765}},
      .gimbal_from_camera = bore_pose_identity(),
      .lost_s = 0.5,
      .window = {.frames = 5,
                 .yaw_cauchy_px = 0.05,
                 .yaw_limit_rad = 45 * BORE_DEGREE,
                 .jump_m = 0.2,
                 .translation_cauchy_px = 2.5,
                 .translation_limit_m = 0.05},
  };
}

bool bore_is_rigid(const bore_pose *pose) {
  const bore_mat3 turn = pose->rotation;
  const bore_mat3 square = bore_mat3_multiply(turn, bore_mat3_transpose(turn));
  const bore_mat3 excess = bore_mat3_add(square, -1, bore_mat3_identity());
  return bore_mat3_dot(excess, excess) < 1e-8 && bore_mat3_determinant(turn) > 0 &&
         bore_is_finite(pose->translation);
}

typedef struct {
  const char *name;
  double value, low, high;
  const char *unit;
} range;

static bore_status check_ranges(const range *ranges, size_t count, bore_reason *reason) {
  for (const range *at = ranges; at < ranges + count; at++) {
    if (at->value >= at->low && at->value <= at->high) continue;
    return bore_fail(reason, BORE_BAD_INPUT, "%s is %g, but must lie between %g and %g%s", at->name,
                     at->value, at->low, at->high, at->unit);
  }
  return BORE_OK;
}

static bore_status check_shape(const bore_plate_shape *shape, bore_reason *reason) {
  const range ranges[] = {
      {"a plate's width", shape->width_m, 0.005, 2, " metres"},
      {"a plate's height", shape->height_m, 0.005, 2, " metres"},
      {"a plate's tilt", shape->tilt_rad / BORE_DEGREE, -60, 60, " degrees"},
      {"the count of a vehicle's plates", (double)shape->count, 1, BORE_MOST_PLATES, ""},
      {"a vehicle's radius", shape->radius_m, 0, 2, " metres"},
  };
  return check_ranges(ranges, BORE_COUNT_OF(ranges), reason);
}

static bool has_variances(const bore_mat6 *covariance) {
  for (int i = 0; i < 6; i++) {
    for (int j = 0; j < 6; j++) {
      if (!isfinite(covariance->m[i][j]) || covariance->m[i][i] < 0) return false;
    }
  }
  return true;
}

static bore_status check_choices(const bore_track_options *options, bore_reason *reason) {
  const char *fault = NULL;
  const bool is_filter = options->method == BORE_TRACK_VEHICLE;
  if (!bore_track_method_name(options->method)) {
    fault = "the method is not vehicle, frame, window or ippe";
  } else if (options->ahead_s > 0 && !is_filter) {
    fault = "only the method vehicle knows the motion, and so can look ahead";
  } else if (options->tilt_in_camera && is_filter) {
    fault = "the method vehicle works in the world; choose window or frame for the camera's frame";
  } else if (!bore_is_rigid(&options->gimbal_from_camera)) {
    fault = "gimbal_from_camera is not a rigid transform";
  } else if (!has_variances(&options->mount_covariance)) {
    fault = "mount_covariance is not finite, or has a negative variance";
  } else if (!bore_simd_supported(options->simd)) {
    fault = "this CPU lacks the SIMD target";
  }
  return fault ? bore_fail(reason, BORE_BAD_INPUT, "%s", fault) : BORE_OK;
}

bore_status bore_check_track_options(const bore_track_options *options, bore_reason *reason) {
  const bore_window_options *window = &options->window;
  const range ranges[] = {
      {"the time ahead", options->ahead_s, 0, BORE_MOST_AHEAD_S, " seconds"},
      {"the time until a target is lost", options->lost_s, 0.001, 10, " seconds"},
      {"the clocks' deviation", options->clock_sigma_s, 0, 10, " seconds"},
      {"the window's length", (double)window->frames, 1, BORE_MOST_WINDOW_FRAMES, " frames"},
      {"the yaw's Cauchy scale", window->yaw_cauchy_px, 0.01, 100, " pixels"},
      {"the yaw's limit", window->yaw_limit_rad / BORE_DEGREE, 1, 90, " degrees"},
      {"the window's jump", window->jump_m, 0, 10, " metres"},
      {"the translation's Cauchy scale", window->translation_cauchy_px, 0.01, 100, " pixels"},
      {"the translation's limit", window->translation_limit_m, 0, 2, " metres"},
  };
  bore_status status = check_ranges(ranges, BORE_COUNT_OF(ranges), reason);
  for (size_t type = 0; status == BORE_OK && type < BORE_PLATE_TYPES; type++) {
    status = check_shape(&options->shapes[type], reason);
  }
  return status == BORE_OK ? check_choices(options, reason) : status;
}
