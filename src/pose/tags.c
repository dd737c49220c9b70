// Many tags at once.
#include "base/sizes.h"
#include "base/status.h"
#include "base/work.h"
#include "math/mat3.h"
#include "math/quantile.h"
#include "pose/tag.h"

enum { GRAIN = 256, LEAST_NOISE_ROWS = 20, MOST_NOISE_ROWS = 255, LOOK_BACK_ROWS = 256 };

// A tag mostly turns by less than this from one sighting to the next, but may also jump.
static const double USUAL_TURN_RAD = 0.1;
static const double CHANCE_OF_JUMP = 0.02;
static const double MAX_SHIFT_SHARE = 0.2;  // Of the range. Beyond it, the past says nothing.

typedef struct {
  const bore_tag_rows *rows;
  bore_tag_request request;
  bore_tag_pose *poses;
} batch;

static bore_tag_pose no_pose(bore_status status) {
  const bore_pose pose = {{{{NAN, NAN, NAN}, {NAN, NAN, NAN}, {NAN, NAN, NAN}}}, {NAN, NAN, NAN}};
  bore_mat6 covariance;
  for (int i = 0; i < 36; i++) covariance.m[i / 6][i % 6] = NAN;
  return (bore_tag_pose){status, pose, pose, covariance, NAN, NAN, NAN, NAN, NAN};
}

static bore_tag_pose solve_row(const batch *job, size_t row, bool takes_worse) {
  bore_tag_request request = job->request;
  request.takes_worse = takes_worse;
  bore_pose_result found;
  const bore_status status =
      bore_solve_requested_tag(job->rows->corners + 4 * row, &request, &found);
  if (status != BORE_OK) return no_pose(status);
  return (bore_tag_pose){.camera_from_object = found.camera_from_object,
                         .alternative = found.alternative,
                         .covariance = found.uncertainty.covariance,
                         .position_sigma_m = found.uncertainty.position_sigma_m,
                         .rotation_sigma_rad = found.uncertainty.rotation_sigma_rad,
                         .rmse_px = found.rmse_px,
                         .alternative_rmse_px = found.alternative_rmse_px,
                         .ambiguity = found.ambiguity};
}

static void solve_chunk(void *context, bore_chunk chunk) {
  const batch *job = context;
  for (size_t row = chunk.begin; row < chunk.end; row++)
    job->poses[row] = solve_row(job, row, false);
}

// The noise of the noisier rows, or 0 if the rows are few.
static double usual_noise_px(const batch *job) {
  double residuals_px[MOST_NOISE_ROWS];
  const size_t rows = job->rows->count;
  size_t count = 0;
  for (size_t row = 0; row < rows; row += bore_divide_up(rows, MOST_NOISE_ROWS)) {
    residuals_px[count] = solve_row(job, row, false).rmse_px;
    count += !isnan(residuals_px[count]);
  }
  // Four corners leave two residuals, whose rms passes the noise in one row of seven.
  return count < LEAST_NOISE_ROWS ? 0 : bore_quantile(residuals_px, count, 6.0 / 7);
}

// The last sighting of the same tag near the same place, or the row itself.
static size_t row_before(const batch *job, size_t row) {
  const bore_vec3 position_m = job->poses[row].camera_from_object.translation;
  const double reach_m = MAX_SHIFT_SHARE * bore_norm(position_m);
  for (size_t back = 1; back <= bore_min_size(row, LOOK_BACK_ROWS); back++) {
    if (job->rows->ids[row - back] != job->rows->ids[row]) continue;
    const bore_vec3 earlier_m = job->poses[row - back].camera_from_object.translation;
    if (bore_distance(earlier_m, position_m) < reach_m) return row - back;
  }
  return row;
}

static double likelihood_of_turn(const bore_pose *from, const bore_pose *to) {
  const double square = 3 - bore_mat3_dot(from->rotation, to->rotation);  // Of the angle, if small.
  const double nearness = 1 / (1 + square / (USUAL_TURN_RAD * USUAL_TURN_RAD));
  return CHANCE_OF_JUMP + nearness * nearness;
}

// `odds` are those of the earlier row's alternative.
static double likelihood_after(const bore_tag_pose *earlier, double odds, const bore_pose *pose) {
  return likelihood_of_turn(&earlier->camera_from_object, pose) +
         odds * likelihood_of_turn(&earlier->alternative, pose);
}

// A filter with two states for each tag. It only chooses between a row's own poses, and leaves
// their ambiguity as it is, since the errors of successive rows are often the same.
static void follow_tilts(const batch *job, double *odds) {
  for (size_t row = 0; row < job->rows->count; row++) {
    bore_tag_pose *pose = &job->poses[row];
    odds[row] = pose->ambiguity;
    const size_t before = pose->ambiguity > CHANCE_OF_JUMP ? row_before(job, row) : row;
    if (before == row) continue;
    const bore_tag_pose *earlier = &job->poses[before];
    odds[row] *= likelihood_after(earlier, odds[before], &pose->alternative) /
                 likelihood_after(earlier, odds[before], &pose->camera_from_object);
    if (odds[row] <= 1) continue;
    const bore_tag_pose other = solve_row(job, row, true);
    if (other.status != BORE_OK) continue;
    *pose = other;
    odds[row] = 1 / odds[row];
  }
}

static bore_status sum_up(const batch *job, bore_tags_result *result) {
  double squares = 0;
  for (const bore_tag_pose *pose = job->poses; pose < job->poses + result->rows; pose++) {
    result->skipped += pose->status != BORE_OK;
    result->ambiguous += pose->ambiguity > BORE_NOTABLE_AMBIGUITY;
    if (pose->status == BORE_OK) squares += pose->rmse_px * pose->rmse_px;
  }
  const size_t solved = result->rows - result->skipped;
  result->rmse_px = solved ? sqrt(squares / (double)solved) : NAN;
  if (solved) return BORE_OK;
  bore_pose_result first;
  const bore_status status = bore_solve_requested_tag(job->rows->corners, &job->request, &first);
  return bore_fail(&result->reason, status, "no row has a pose; in the first, %s",
                   first.reason.text);
}

bore_status bore_solve_tags(const bore_tag_rows *rows, const bore_camera *camera,
                            const bore_pose_options *options, bore_tag_pose *poses,
                            bore_tags_result *result) {
  const bore_pose_options chosen = options ? *options : bore_pose_defaults();
  *result = (bore_tags_result){.rows = rows->count};
  if (rows->count == 0) return bore_fail(&result->reason, BORE_BAD_INPUT, "there are no corners");
  bore_work work;
  bore_status status = bore_work_begin(&work, &chosen.compute, &result->reason);
  if (status != BORE_OK) return status;
  batch job = {rows,
               {.camera = camera,
                .lens_covariance = chosen.lens_covariance,
                .size = rows->size,
                .simd = work.simd,
                .noise_px = chosen.noise_px},
               poses};
  if (rows->count >= LEAST_NOISE_ROWS) job.request.usual_noise_px = usual_noise_px(&job);
  double *odds = rows->ids ? BORE_NEW(work.arena, double, rows->count) : NULL;
  if (bore_work_loop(&work, rows->count, GRAIN, solve_chunk, &job)) {
    if (odds) follow_tilts(&job, odds);
    status = sum_up(&job, result);
  }
  return bore_work_end(&work, status, &result->reason);
}
