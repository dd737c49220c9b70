#include "pose/diagnose.h"

#include "base/sizes.h"
#include "base/status.h"
#include "math/pose.h"
#include "pose/certainty.h"
#include "pose/other_lens.h"

enum { FEW_ROWS = 8, MAX_LUCKY = 3, LINE_ROWS = 64, MIRROR_DRAWS = 3000, MAX_RIVAL_DRAWS = 20000 };

static const double DECISIVE_LOG_ODDS = 9;
static const double MAX_CROWDING = 0.45;
static const double SHALLOW = 0.25;  // Of their width, for points to have a plane.
static const double RIVAL_SHARE = 0.8;
static const double SUSPECT_NOISE_PX = 1.5;  // Below it, a wrong lens only widens the covariance.
static const double PLAIN_NOISE_PX = 3;      // Below it, a fit to every row needs no other proof.

// The row that has weight and lies furthest from a point, or from a line if `along` is not NULL.
static uint32_t furthest_from(const bore_pixel_rows *rows, bore_vec3 point,
                              const bore_vec3 *along) {
  uint32_t furthest = 0;
  double most = -1;
  for (uint32_t i = 0; i < rows->count; i++) {
    bore_vec3 offset = bore_subtract(bore_row_point(rows, i), point);
    if (along) offset = bore_cross(*along, offset);
    const double square = rows->weights[i] > 0 ? bore_dot(offset, offset) : -1;
    furthest = square > most ? i : furthest;
    most = square > most ? square : most;
  }
  return furthest;
}

void bore_widest_triple(const bore_pixel_rows *rows, uint32_t triple[3]) {
  triple[0] = furthest_from(rows, bore_row_point(rows, 0), NULL);
  const bore_vec3 first = bore_row_point(rows, triple[0]);
  triple[1] = furthest_from(rows, first, NULL);
  const bore_vec3 along = bore_subtract(bore_row_point(rows, triple[1]), first);
  triple[2] = furthest_from(rows, first, &along);
}

static double distance_from_line(const bore_shape *line, bore_vec3 point) {
  return bore_norm(bore_cross(line->along, bore_subtract(point, line->centre_m)));
}

// A line through two of the rows that all but a few of the others lie on.
static bool find_line(const bore_pixel_rows *core, double tolerance_m, bore_shape *line) {
  const size_t count = core->count, pairs = bore_min_size(count / 2, MAX_LUCKY + 1);
  const size_t spare = bore_max_size(bore_min_size(count - 3, MAX_LUCKY), count / 8);
  for (size_t pair = 0; pair < pairs; pair++) {
    const bore_vec3 from = bore_row_point(core, pair);
    const bore_vec3 to = bore_row_point(core, count - 1 - pair);
    const bore_shape trial = {.centre_m = from, .along = bore_unit(bore_subtract(to, from))};
    bore_vec3 on_line[LINE_ROWS];
    size_t on = 0, off = 0;
    for (size_t i = 0; i < count && on < LINE_ROWS && off <= spare; i++) {
      on_line[on] = bore_row_point(core, i);
      const bool is_on = distance_from_line(&trial, on_line[on]) < tolerance_m;
      on += is_on;
      off += !is_on;
    }
    if (off > spare) continue;
    *line = bore_shape_of(on_line, on);
    return true;
  }
  return false;
}

bool bore_find_lucky_line(const bore_pose_fit *fit, const bore_pixel_rows *core,
                          const bore_pose_sample *sample, bore_shape *line) {
  const bore_pixel_rows *rows = fit->rows;
  const double range_m = bore_norm(bore_transform(&fit->pose, fit->pivot_m));
  const double tolerance_m = 1.5 * fit->threshold_px * range_m / rows->camera->fx;
  if (!isfinite(tolerance_m) || !find_line(core, tolerance_m, line)) return false;
  double caught = 0, missed = 0;
  for (size_t i = 0; i < rows->count; i++) {
    if (isnan(rows->u[i]) || distance_from_line(line, bore_row_point(rows, i)) < tolerance_m)
      continue;
    caught += rows->weights[i] > 0;
    missed += rows->weights[i] == 0;
  }
  if (caught == 0 || missed == 0) return false;
  const double reach = fit->threshold_px / sample->spread_px;
  const double expected = (caught + missed) * reach * reach, turns = M_PI / reach;
  return turns * pow(M_E * expected / caught, caught) > 0.01 || expected > caught;  // Chernoff.
}

// Rows beyond the threshold count as if they lay on it. Also weighs the rows.
static double capped_misfit(const bore_pixel_rows *rows, const bore_pose *pose, double cap_px) {
  bore_pixel_rows_measure(rows, pose, 0);
  const bore_pixel_tally tally = bore_pixel_rows_weigh(rows, cap_px, INFINITY);
  const double least_px = 0.1 * bore_usual_pixel(rows->camera);
  const double outliers = (double)rows->count - tally.count;
  return tally.squares + (outliers > 0 ? outliers * cap_px * cap_px : 0) + least_px * least_px;
}

static void mirror(const bore_pixel_rows *rows) {
  for (size_t i = 0; i < rows->count; i++) rows->x[i] = -rows->x[i];
}

static bore_shape shape_of_rows(const bore_pixel_rows *rows) {
  bore_vec3 points_m[LINE_ROWS];
  const size_t count = bore_min_size(rows->count, LINE_ROWS);
  for (size_t i = 0; i < count; i++) points_m[i] = bore_row_point(rows, i * rows->count / count);
  return bore_shape_of(points_m, count);
}

// Flat points are their own mirror image, seen from behind. Only a relief that the pixels can show
// tells the two apart.
static bool shows_relief(const bore_pose_fit *fit, const bore_shape *shape) {
  const double range_m = bore_norm(bore_transform(&fit->pose, shape->centre_m));
  const double relief_px = shape->thickness_m * fit->rows->camera->fx / range_m;
  return !bore_shape_is_flat(shape) || relief_px > 0.25 * bore_pose_fit_seen_noise_px(fit);
}

// The pose that puts the mirrored points' plane where the fit has it. Three of them may give no
// such pose.
static bore_pose seen_from_behind(const bore_pose_fit *fit) {
  const bore_shape *shape = &fit->shape;
  const bore_mat3 reflection = bore_reflection_along(shape->normal);
  const bore_vec3 shift = bore_scale(2 * bore_dot(shape->normal, shape->centre_m), shape->normal);
  const bore_mat3 turn =
      bore_mat3_multiply(reflection, bore_reflection_along((bore_vec3){1, 0, 0}));
  return bore_pose_compose(fit->pose, (bore_pose){turn, shift});
}

// A wrong pose fits a slice of mirrored points, or all of them loosely. Either way its inliers are
// rightly paired, so three of them give the pose of the mirror image.
static bool fits_mirrored(const bore_pose_fit *fit, const bore_pose_sample *sample,
                          const bore_pose_guess *own, bool is_convincing) {
  const bore_pixel_rows *rows = &sample->rows;
  if (!shows_relief(fit, &fit->shape)) {
    if (fit->tally.count > 0.8 * (double)fit->rows->count) return false;
    const bore_shape of_all = shape_of_rows(rows);
    if (!shows_relief(fit, &of_all)) return false;
  }
  uint32_t triple[3];
  capped_misfit(rows, &fit->pose, fit->threshold_px);
  bore_widest_triple(rows, triple);
  mirror(rows);
  const bool is_doubtful =
      rows->count <= FEW_ROWS && (own->inliers < rows->count ||
                                  own->radius_px > PLAIN_NOISE_PX * bore_usual_pixel(rows->camera));
  bore_pose_guess other = is_convincing && !is_doubtful ? bore_pose_try(sample, triple)
                                                        : bore_pose_search(sample, MIRROR_DRAWS);
  if (fit->shape.thickness_m < SHALLOW * fit->shape.width_m) {
    const bore_pose behind = seen_from_behind(fit);
    const bore_pose_guess same_view = bore_pose_rate(sample, &behind);
    if (same_view.merit > other.merit) other = same_view;
  }
  if (other.merit > own->merit / 2) bore_pose_polish(sample, &other);
  const bool is_candidate = other.merit > own->merit && bore_pose_is_convincing(sample, &other);
  const double cap_px = fmin(fit->threshold_px, 2 * other.radius_px);
  const double others = is_candidate ? capped_misfit(rows, &other.pose, cap_px) : 0;
  const size_t others_within =
      is_candidate ? bore_pixel_rows_measure(rows, &other.pose, cap_px) : 0;
  mirror(rows);
  if (!is_candidate || !is_convincing) return is_candidate;

  const size_t own_within = bore_pixel_rows_measure(rows, &fit->pose, cap_px);
  const bool fits_more = (double)own_within < RIVAL_SHARE * (double)others_within;
  if (fits_more && other.merit - own->merit > 5 + M_LN2 / 2 * (double)other.inliers) return true;

  // Two residuals never give decisive odds, so they are held against the usual noise instead.
  if (rows->count == 4) {
    const double usual_px = fmax(0.5 * bore_usual_pixel(rows->camera), fit->noise_px);
    return fit->tally.squares > 15 * (others + 2 * usual_px * usual_px);
  }

  // A smaller lead may come from the coarse radii, so compare the misfits. Rows that neither pose
  // fits say nothing.
  const double neither = (double)(rows->count - bore_max_size(others_within, own_within));
  const double gain = capped_misfit(rows, &fit->pose, cap_px) - others;
  const double ratio = 1 + gain / fmax(others - neither * cap_px * cap_px, cap_px * cap_px / 8);
  const double least_ratio =
      bore_shape_is_flat(&fit->shape) ? 3 : 1.5;  // A slight relief may be noise.
  return ratio > least_ratio && ((double)other.inliers - 3) * log(ratio) > DECISIVE_LOG_ODDS;
}

// Whether another pose fits about as many of the other rows.
static bool has_rival(const bore_pose_fit *fit, const bore_pose_sample *sample) {
  const bore_pixel_rows *rows = &sample->rows;
  const double own = (double)bore_pixel_rows_measure(rows, &fit->pose, fit->threshold_px);
  const double needed = fmax(RIVAL_SHARE * own, 4);
  if ((double)rows->count - own < needed) return false;
  bore_pixel_rows others;
  bore_pose_sample among_others;
  if (!bore_pixel_rows_pick(rows, SIZE_MAX, 2 * fit->threshold_px, &others) ||
      (double)others.count < needed ||
      !bore_pose_sample_init(others, fit->threshold_px, &among_others)) {
    return false;
  }
  const double draws = 4 * pow((double)others.count / own, 3) + 4;
  const bore_pose_guess rival =
      bore_pose_search(&among_others, (size_t)fmin(draws, MAX_RIVAL_DRAWS));
  return bore_pose_is_convincing(&among_others, &rival) &&
         (double)bore_pixel_rows_measure(&others, &rival.pose, fit->threshold_px) >= needed;
}

bore_status bore_pose_diagnose(const bore_pose_fit *fit, const bore_pose_sample *sample,
                               size_t usable_rows, bore_reason *reason) {
  const double pixel = bore_usual_pixel(fit->rows->camera);
  const double noise_px = bore_pose_fit_seen_noise_px(fit);
  const bore_pose_guess own = bore_pose_rate(sample, &fit->pose);
  const bool is_plain = (size_t)fit->tally.count == usable_rows &&
                        noise_px < fmax(PLAIN_NOISE_PX * pixel, 3 * fit->noise_px);
  const bool is_convincing =
      is_plain || (noise_px < 0.1 * sample->spread_px && bore_pose_is_convincing(sample, &own));
  if (fits_mirrored(fit, sample, &own, is_convincing)) {
    return bore_fail(reason, BORE_INCONSISTENT,
                     "the points fit their pixels only when mirrored; check that their axes are "
                     "right-handed, that u comes before v, and that v runs down the image");
  }
  if (!is_convincing) {
    return bore_fail(reason, BORE_INCONSISTENT,
                     "no pose fits the rows better than chance; check that each point is paired "
                     "with its own pixel, and that this camera took the image%s",
                     sample->threshold_px < INFINITY ? "; or raise the threshold" : "");
  }
  if (noise_px > SUSPECT_NOISE_PX * pixel && fit->left_by_other_lens < BORE_GROSS_LENS_SHARE) {
    const double rmse_px = sqrt(fit->tally.squares / fit->tally.count);
    return bore_fail(reason, BORE_INCONSISTENT,
                     "the pixels miss by %.3g px, but would miss by about %.2g px with another "
                     "lens; check that this camera took the image, at this size, and that the "
                     "pixels are not undistorted already",
                     rmse_px, rmse_px * sqrt(fit->left_by_other_lens));
  }
  if (fit->crowding > MAX_CROWDING) {
    return bore_fail(reason, BORE_INCONSISTENT,
                     "the threshold of %g px lies within the pixels' noise, and cuts off half of "
                     "the rows that fit; raise it, or leave it to be found",
                     fit->threshold_px);
  }
  if (has_rival(fit, sample)) {
    return bore_fail(reason, BORE_INCONSISTENT,
                     "one pose fits %.0f of the %zu rows, and another fits about as many of the "
                     "rest; check the pairing, such as a board's rows against its columns, and "
                     "give one object at a time",
                     fit->tally.count, usable_rows);
  }
  return BORE_OK;
}
