// Many tags at once.
#include <boresight/pose.h>
#include <math.h>

#include "base/status.h"
#include "base/work.h"

enum { GRAIN = 256 };

typedef struct {
  const bore_vec2 *corners;
  const bore_camera *camera;
  bore_tag_size tag;
  double noise_px;
  bore_tag_pose *poses;
} batch;

static bore_tag_pose no_pose(bore_status status) {
  const bore_pose pose = {{{{NAN, NAN, NAN}, {NAN, NAN, NAN}, {NAN, NAN, NAN}}}, {NAN, NAN, NAN}};
  bore_mat6 covariance;
  for (int i = 0; i < 36; i++) covariance.m[i / 6][i % 6] = NAN;
  return (bore_tag_pose){status, pose, pose, covariance, NAN, NAN, NAN, NAN, NAN};
}

static bore_status solve_row(const batch *job, size_t row, bore_pose_result *found) {
  return bore_solve_tag(job->corners + 4 * row, job->camera, job->tag, job->noise_px, found);
}

static void solve_chunk(void *context, bore_chunk chunk) {
  const batch *job = context;
  for (size_t row = chunk.begin; row < chunk.end; row++) {
    bore_pose_result found;
    const bore_status status = solve_row(job, row, &found);
    if (status != BORE_OK) {
      job->poses[row] = no_pose(status);
      continue;
    }
    job->poses[row] = (bore_tag_pose){.camera_from_object = found.camera_from_object,
                                      .alternative = found.alternative,
                                      .covariance = found.uncertainty.covariance,
                                      .position_sigma_m = found.uncertainty.position_sigma_m,
                                      .rotation_sigma_rad = found.uncertainty.rotation_sigma_rad,
                                      .rmse_px = found.rmse_px,
                                      .alternative_rmse_px = found.alternative_rmse_px,
                                      .ambiguity = found.ambiguity};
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
  const bore_status status = solve_row(job, 0, &first);
  return bore_fail(&result->reason, status, "no row has a pose; in the first, %s",
                   first.reason.text);
}

bore_status bore_solve_tags(const bore_vec2 *corners, size_t count, const bore_camera *camera,
                            bore_tag_size tag, const bore_pose_options *options,
                            bore_tag_pose *poses, bore_tags_result *result) {
  const bore_pose_options chosen = options ? *options : bore_pose_defaults();
  *result = (bore_tags_result){.rows = count};
  if (count == 0) return bore_fail(&result->reason, BORE_BAD_INPUT, "there are no corners");
  bore_work work;
  bore_status status = bore_work_begin(&work, &chosen.compute, &result->reason);
  if (status != BORE_OK) return status;
  batch job = {corners, camera, tag, chosen.noise_px, poses};
  if (bore_work_loop(&work, count, GRAIN, solve_chunk, &job)) status = sum_up(&job, result);
  return bore_work_end(&work, status, &result->reason);
}
