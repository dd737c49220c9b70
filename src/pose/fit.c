#include "pose/fit.h"

#include "base/sizes.h"
#include "math/pose.h"

enum { PIVOT_ROWS = 16, MAX_ROUNDS = 20, SOFT_ROUNDS = 4 };

// Smaller residuals are as often the bias of a whole group of rows as the noise of one.
static const double LEAST_THRESHOLD_PX = 2;
static const double LEAST_SCALE_PX = 0.5;

bore_vec3 bore_pivot_of(const bore_pixel_rows *rows, const bore_pose *camera_from_object) {
  const bore_vec3 camera_m = bore_pose_inverse(*camera_from_object).translation;
  const size_t run = bore_divide_up(rows->count, PIVOT_ROWS);
  bore_vec3 sum = {0};
  double total = 0;
  for (size_t i = 0; i < rows->count; i += run) {
    while (i < rows->count && rows->weights[i] == 0) i++;
    if (i == rows->count) break;
    const bore_vec3 sight = bore_subtract(bore_row_point(rows, i), camera_m);
    const double nearness = 1 / bore_dot(sight, sight);
    sum = bore_add(sum, bore_scale(nearness, sight));
    total += nearness;
  }
  return total > 0 ? bore_add(camera_m, bore_scale(1 / total, sum)) : camera_m;
}

double bore_pose_fit_seen_noise_px(const bore_pose_fit *fit) {
  return sqrt(fit->tally.squares / bore_pose_fit_freedom(fit));
}

// The distance that a right row passes once in a thousand times, or more seldom among many rows.
// This is the tail of the F distribution, widened by what the pose's own error adds.
static double noise_limit_px(const bore_pose_fit *fit) {
  const double log_odds = log(fmax(1e3, fmin(100 * fit->tally.count, 3e4)));
  const double tail = expm1(2 * log_odds / bore_pose_fit_freedom(fit));
  const double limit_px = sqrt(fit->tally.squares * tail * (1 + 8 / (fit->tally.count + 1)));
  return fmax(limit_px, LEAST_THRESHOLD_PX * bore_usual_pixel(fit->rows->camera));
}

static bool refit(bore_pose_fit *fit) {
  if (!bore_reprojection_refine((bore_reprojection){fit->rows, fit->pivot_m}, &fit->pose)) {
    return false;
  }
  bore_pixel_rows_measure(fit->rows, &fit->pose, 0);
  return true;
}

// Returns how many rows joined or left.
static double choose_rows(bore_pose_fit *fit, bool adapts) {
  fit->tally = bore_pixel_rows_weigh(fit->rows, fit->threshold_px, INFINITY);
  if (!adapts || fit->tally.count < 4) return fit->tally.changes;
  const double changes = fit->tally.changes;
  fit->threshold_px = noise_limit_px(fit);
  fit->tally = bore_pixel_rows_weigh(fit->rows, fit->threshold_px, INFINITY);
  return changes + fit->tally.changes;
}

// A search leaves the rows just beyond its threshold scarce, so this looks further.
static double crowding_of(const bore_pose_fit *fit) {
  double crowding = 0;
  for (int reach = 2; reach <= 4 && fit->tally.count > 3; reach *= 2) {
    const size_t near = bore_pixel_rows_measure(fit->rows, &fit->pose, reach * fit->threshold_px);
    const double growth = ((double)near - 3) / (fit->tally.count - 3);  // Three rows always fit.
    crowding = fmax(crowding, log(growth) / log(reach * reach));
  }
  return fmin(crowding, 1);
}

bool bore_pose_fit_settle(bore_pose_fit *fit, bool adapts) {
  bore_pixel_rows_measure(fit->rows, &fit->pose, 0);
  choose_rows(fit, adapts);
  fit->pivot_m = bore_pivot_of(fit->rows, &fit->pose);
  for (int round = 0; round < MAX_ROUNDS; round++) {
    if (!refit(fit)) return false;
    const double changes = choose_rows(fit, adapts);
    if (changes * changes < 0.001 * fit->tally.count) break;  // They would not move the pose.
  }
  if (!adapts) fit->crowding = crowding_of(fit);
  return true;
}

// Of the pose, up to a constant.
static double variance_with(bore_pixel_tally tally) {
  return tally.pull / (tally.slope * tally.slope);
}

// Writes the weights. Each narrowing of the scale must pay, and must leave enough rows a say.
static bool choose_softness(bore_pose_fit *fit) {
  const double least_slope = 12, least_gain = 0.85;
  const double least_px = LEAST_SCALE_PX * bore_usual_pixel(fit->rows->camera);
  const bore_pixel_tally hard = bore_pixel_rows_weigh(fit->rows, fit->threshold_px, INFINITY);
  double best_px = INFINITY, least = variance_with(hard);
  const double widest_px = sqrt(2 * hard.squares / hard.count);
  for (int halvings = 0; halvings < 5; halvings++) {
    const double scale_px = widest_px / (1 << halvings);
    if (!(scale_px > least_px)) break;
    const bore_pixel_tally soft = bore_pixel_rows_weigh(fit->rows, fit->threshold_px, scale_px);
    if (soft.slope < least_slope || variance_with(soft) > 1.1 * least) break;
    if (variance_with(soft) > least_gain * least) continue;
    least = variance_with(soft);
    best_px = scale_px;
  }
  fit->tally = bore_pixel_rows_weigh(fit->rows, fit->threshold_px, best_px);
  return best_px < INFINITY;
}

bool bore_pose_fit_soften(bore_pose_fit *fit) {
  for (int round = 0; choose_softness(fit) && round < SOFT_ROUNDS; round++) {
    if (!refit(fit)) return false;
  }
  return true;
}

void bore_pose_fit_row_slopes(const bore_pose_fit *fit, size_t row, double by_pose[2][6],
                              double by_lens[2][BORE_MAX_INTRINSICS]) {
  const bore_vec3 point = bore_transform(&fit->pose, bore_row_point(fit->rows, row));
  const bore_vec3 lever = bore_subtract(point, bore_transform(&fit->pose, fit->pivot_m));
  const bore_placed_camera *placed =
      fit->rows->parts ? bore_part_of_row(fit->rows, row)->camera : NULL;
  const bore_camera *camera = placed ? &placed->sensor->camera : fit->rows->camera;
  const bore_vec3 seen = placed ? bore_transform(&placed->camera_from_first, point) : point;
  bore_vec2 pixel;
  double by_point[2][3];
  if (by_lens) {
    bore_camera_linearize(camera, seen, &pixel, by_point, by_lens);
  } else {
    bore_camera_project(camera, seen, &pixel, by_point);
  }
  for (int axis = 0; axis < 2; axis++) {
    bore_vec3 slope = bore_vec3_from(by_point[axis]);
    if (placed) {
      slope = bore_mat3_apply(bore_mat3_transpose(placed->camera_from_first.rotation), slope);
    }
    bore_vec3_to(slope, by_pose[axis]);
    bore_vec3_to(bore_cross(lever, slope), by_pose[axis] + 3);
  }
}
