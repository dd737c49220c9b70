// bore_solve_rig_pose(): each camera that can finds its own pose and its own wrong rows. The
// cameras that agree then start one fit of all rows.
#include <string.h>

#include "base/sizes.h"
#include "base/status.h"
#include "cloud/points.h"
#include "math/pose.h"
#include "pose/certainty.h"
#include "pose/placed.h"
#include "pose/solve.h"

enum { FEW_ROWS = 8 };

static const double HARMLESS_PX = 0.25;  // No camera is blamed for less.
static const double GROSS_PX = 3;        // A rig that misses by more is unsound.
static const double STATED_SIGMAS = 3;
static const double DECISIVE_CHI_SQUARE = 25;

// What one camera makes of its own rows.
typedef struct {
  bore_pose_result own;
  bore_status status;
  bool votes;
  bool *inliers;
} witness;

typedef struct {
  bore_pixel_rows rows;
  size_t *origins;  // Of each row, in the caller's table.
  witness *witnesses;
  bore_sensor_verdict *verdicts;
  const bore_pose_options *options;
  double pixel;  // See bore_usual_pixel().
  double stated_px;
} rig_job;

// Sorts the rows by camera.
static bool load(const bore_rig_sightings *input, const bore_placed_camera *cameras, size_t count,
                 bore_work *work, rig_job *job) {
  bore_pixel_part *parts = BORE_NEW_ZEROS(work->arena, bore_pixel_part, count);
  if (!parts) return false;
  size_t total = 0;
  for (size_t c = 0; c < count; c++) {
    parts[c] = (bore_pixel_part){.camera = &cameras[c], .begin = total};
    total += bore_round_up(job->verdicts[c].rows, BORE_MAX_LANES / 2);
  }
  job->origins = BORE_NEW(work->arena, size_t, total);
  job->witnesses = BORE_NEW_ZEROS(work->arena, witness, count);
  if (!bore_pixel_rows_init(work, &cameras->sensor->camera, total, &job->rows)) return false;
  job->rows.parts = parts;
  job->rows.part_count = count;
  for (size_t i = 0; i < total; i++) {
    bore_row_set(&job->rows, i, (bore_vec3){0}, (bore_vec2){NAN, NAN});
    job->rows.squares[i] = INFINITY;
    job->rows.weights[i] = 0;
  }
  for (size_t i = 0; i < input->points_m.count; i++) {
    bore_pixel_part *part = &parts[input->camera_of_row[i]];
    const size_t row = part->begin + part->count++;
    bore_row_set(&job->rows, row, bore_point_at(&input->points_m, i), input->pixels[i]);
    job->origins[row] = i;
  }
  return true;
}

// Each camera alone. Returns how many rows are dropped.
static size_t hear_witnesses(const rig_job *job) {
  size_t dropped = 0;
  for (size_t c = 0; c < job->rows.part_count; c++) {
    witness *camera = &job->witnesses[c];
    const bore_pixel_rows rows = bore_pixel_rows_of_part(&job->rows, c);
    bore_pose_options options = *job->options;
    options.lens_covariance = NULL;
    options.inlier_mask = camera->inliers = BORE_NEW_ZEROS(rows.work->arena, bool, rows.count + 1);
    if (!camera->inliers) break;
    camera->status = bore_solve_pixel_rows(&rows, &options, &camera->own);
    const bool has_pose = camera->status == BORE_OK || camera->status == BORE_UNDERDETERMINED;
    camera->votes = has_pose && camera->own.inliers > 0;
    dropped += camera->own.dropped;
  }
  return dropped;
}

// The best pose for the own inliers of the cameras that vote.
typedef struct {
  bore_pose pose;
  size_t voters;
  double rows;
  double excess;    // Of its squares, over those of the cameras' own poses.
  double variance;  // Of a coordinate, by their own poses.
} accord;

// The least squares of the rows that have weight, from a start. INFINITY if it sees not all.
static double descend(const rig_job *job, bore_pose *pose) {
  const bore_reprojection reprojection = {&job->rows, bore_pivot_of(&job->rows, pose)};
  bore_reprojection_refine(reprojection, pose);
  return fmin(bore_reprojection_sums(&reprojection, pose).misfit, INFINITY);
}

static bore_pose pose_by(const rig_job *job, size_t camera, bool is_alternative) {
  const bore_pose_result *own = &job->witnesses[camera].own;
  return bore_pose_compose(bore_pose_inverse(job->rows.parts[camera].camera->camera_from_first),
                           is_alternative ? own->alternative : own->camera_from_object);
}

static accord find_accord(const rig_job *job) {
  enum { MAX_STARTS = 6 };
  accord found = {bore_pose_identity(), .excess = INFINITY};
  double own_squares = 0;
  for (size_t c = 0; c < job->rows.part_count; c++) {
    const witness *camera = &job->witnesses[c];
    const bore_pixel_rows rows = bore_pixel_rows_of_part(&job->rows, c);
    for (size_t i = 0; i < rows.count; i++) rows.weights[i] = camera->votes && camera->inliers[i];
    if (!camera->votes) continue;
    found.voters++;
    found.rows += (double)camera->own.inliers;
    own_squares += (double)camera->own.inliers * camera->own.rmse_px * camera->own.rmse_px;
  }
  for (size_t i = 0, starts = 0; i < 2 * job->rows.part_count && starts < MAX_STARTS; i++) {
    const witness *camera = &job->witnesses[i / 2];
    if (!camera->votes || (i % 2 && camera->own.ambiguity < 1e-6)) continue;
    bore_pose pose = pose_by(job, i / 2, i % 2);
    const double excess = fmax(descend(job, &pose) - own_squares, 0);
    if (excess < found.excess || starts == 0) found.pose = pose;
    found.excess = fmin(found.excess, excess);
    starts++;
  }
  const double freedom = 2 * found.rows - 6 * (double)found.voters;
  const double least_px = fmax(job->options->noise_px, 1e-3 * job->pixel);
  found.variance = fmax(own_squares / freedom * (1 + 16 / freedom), least_px * least_px);
  return found;
}

// The excess, in units of what noise alone would give.
static double strain_of(const accord *all) {
  return all->voters < 2 ? 0 : all->excess / (6 * ((double)all->voters - 1) * all->variance);
}

static bool exceeds(const rig_job *job, const accord *all, double limit_px) {
  return strain_of(all) > 5 && sqrt(all->excess / all->rows) >
                                   fmax(limit_px * job->pixel, STATED_SIGMAS * job->stated_px);
}

// Takes the vote from one camera, if the others agree far better without it than without any other.
static bool blame_one(const rig_job *job, const accord *all) {
  size_t culprit = 0;
  double least = INFINITY, next = INFINITY;
  for (size_t c = 0; c < job->rows.part_count; c++) {
    if (!job->witnesses[c].votes) continue;
    job->witnesses[c].votes = false;
    const double excess = find_accord(job).excess;
    job->witnesses[c].votes = true;
    next = fmin(next, fmax(excess, least));
    if (excess < least) culprit = c;
    least = fmin(least, excess);
  }
  const bool is_clear = next > 3 * least && next - least > DECISIVE_CHI_SQUARE * all->variance;
  const bool has_accomplice = all->voters > 4 && exceeds(job, all, GROSS_PX);
  if (!is_clear && !has_accomplice) return false;
  job->witnesses[culprit].votes = false;
  job->verdicts[culprit].is_wrong = true;
  return true;
}

static bore_status reach_accord(const rig_job *job, accord *all, bore_reason *reason) {
  const size_t voters = all->voters;
  while (2 * (all->voters - 1) > voters && exceeds(job, all, HARMLESS_PX) &&
         bore_work_continues(job->rows.work) && blame_one(job, all)) {
    *all = find_accord(job);
  }
  if (!exceeds(job, all, GROSS_PX)) return BORE_OK;
  return bore_fail(reason, BORE_INCONSISTENT,
                   "each camera fits its own rows, but together they miss by %.3g px and no one is "
                   "clearly to blame; check the cameras' order, that they expose at the same time, "
                   "and that the points are in the rig's unit, or calibrate the rig again",
                   sqrt(all->excess / all->rows));
}

// Where no camera has a pose of its own: three rays, taken as if they had one centre, start a fit
// of all rows. Keeps the two best minima.
static void try_triple(const rig_job *job, const size_t rows[3], bore_pose poses[2],
                       double misfits[2]) {
  bore_vec3 points_m[3], rays[3], centre_m = {0};
  for (int i = 0; i < 3; i++) {
    const bore_placed_camera *camera = bore_part_of_row(&job->rows, rows[i])->camera;
    const bore_pose first_from_camera = bore_pose_inverse(camera->camera_from_first);
    if (!bore_camera_unproject(&camera->sensor->camera, bore_row_pixel(&job->rows, rows[i]),
                               &rays[i])) {
      return;
    }
    rays[i] = bore_mat3_apply(first_from_camera.rotation, rays[i]);
    points_m[i] = bore_row_point(&job->rows, rows[i]);
    centre_m = bore_add(centre_m, bore_scale(1.0 / 3, first_from_camera.translation));
  }
  bore_pose starts[4];
  for (size_t i = bore_p3p(points_m, rays, starts); i-- > 0;) {
    starts[i].translation = bore_add(starts[i].translation, centre_m);
    const double misfit = descend(job, &starts[i]);
    const bool is_best = misfit < misfits[0], is_new = !bore_poses_coincide(&starts[i], poses);
    if (is_new && misfit < misfits[1]) {
      poses[1] = is_best ? poses[0] : starts[i];
      misfits[1] = is_best ? misfits[0] : misfit;
    }
    if (is_best) poses[0] = starts[i];
    misfits[0] = fmin(misfits[0], misfit);
  }
}

static bore_status start_from_few(const rig_job *job, bore_pose poses[2], bore_reason *reason) {
  size_t few[FEW_ROWS], count = 0, total = 0;
  for (size_t i = 0; i < job->rows.count; i++) {
    job->rows.weights[i] = !isnan(job->rows.u[i]);
    total += !isnan(job->rows.u[i]);
    if (count < FEW_ROWS && count < total) few[count++] = i;
  }
  if (total < 4) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "a pose needs four finite and different rows or more, but got %zu", total);
  }
  double misfits[2] = {INFINITY, INFINITY};
  for (size_t a = 0; a < count; a++) {
    for (size_t b = 0; b < a; b++) {
      for (size_t c = 0; c < b; c++) {
        try_triple(job, (size_t[]){few[a], few[b], few[c]}, poses, misfits);
      }
    }
  }
  if (misfits[1] == INFINITY) poses[1] = poses[0];
  const double plain_px = fmax(GROSS_PX * job->pixel, 3 * job->options->noise_px);
  if (sqrt(misfits[0] / (2 * (double)total - 6)) < plain_px) return BORE_OK;
  for (size_t c = 0; c < job->rows.part_count; c++) {
    if (job->witnesses[c].status != BORE_INCONSISTENT) continue;
    return bore_fail(reason, BORE_INCONSISTENT, "in %s, %s", job->verdicts[c].name,
                     job->witnesses[c].own.reason.text);
  }
  return bore_fail(reason, misfits[0] == INFINITY ? BORE_UNDERDETERMINED : BORE_INCONSISTENT,
                   "no camera has a pose of its own, and none was found that fits all rows; check "
                   "the pairing, and give one camera four points that are not on a line");
}

// Also finds wrong a camera that has no pose of its own, and few rows that fit the others' pose.
static void leave_out_wrong_cameras(const rig_job *job, const bore_pose_fit *fit) {
  bore_pixel_rows_measure(&job->rows, &fit->pose, 0);
  for (size_t c = 0; c < job->rows.part_count; c++) {
    const bore_pixel_rows rows = bore_pixel_rows_of_part(&job->rows, c);
    const size_t usable = rows.count - job->witnesses[c].own.dropped;
    size_t near = 0;
    for (size_t i = 0; i < rows.count; i++) near += sqrt(rows.squares[i]) < 3 * fit->threshold_px;
    job->verdicts[c].is_wrong |= !job->witnesses[c].votes && usable > 2 && 4 * near < usable;
    for (size_t i = 0; job->verdicts[c].is_wrong && i < rows.count; i++) rows.u[i] = NAN;
  }
}

static void count_rejected(const rig_job *job) {
  for (size_t c = 0; c < job->rows.part_count; c++) {
    const bore_pixel_part *part = &job->rows.parts[c];
    for (size_t row = part->begin; row < part->begin + part->count; row++) {
      const bool is_used = job->rows.weights[row] > 0;
      job->verdicts[c].rejected += !is_used;
      if (job->options->inlier_mask) job->options->inlier_mask[job->origins[row]] = is_used;
    }
  }
}

// The alternative comes from the voter with the most inliers.
static bore_pose other_start(const rig_job *job, const bore_pose *pose) {
  size_t lead = 0, most = 0;
  for (size_t c = 0; c < job->rows.part_count; c++) {
    if (!job->witnesses[c].votes || job->witnesses[c].own.inliers <= most) continue;
    most = job->witnesses[lead = c].own.inliers;
  }
  const bore_pose best = pose_by(job, lead, false), second = pose_by(job, lead, true);
  const bool is_near_best =
      bore_mat3_dot(best.rotation, pose->rotation) > bore_mat3_dot(second.rotation, pose->rotation);
  return is_near_best ? second : best;
}

static bore_status fit_all(const rig_job *job, bore_pose_result *result) {
  accord all = find_accord(job);
  bore_pose poses[2] = {all.pose, all.pose};
  const bore_status status = all.voters ? reach_accord(job, &all, &result->reason)
                                        : start_from_few(job, poses, &result->reason);
  if (status != BORE_OK) return status;
  bore_pose_fit fit = {.rows = &job->rows,
                       .noise_px = job->options->noise_px,
                       .pose = all.voters ? all.pose : poses[0],
                       .threshold_px = INFINITY};
  const bool adapts = all.voters && job->options->threshold_px == 0;
  if (all.voters) {
    const double usual_px = fmax(4 * sqrt(all.variance + all.excess / all.rows), 2 * job->pixel);
    fit.threshold_px = adapts ? usual_px : job->options->threshold_px;
    // Errors that run through whole cameras do not average out over their rows.
    fit.widening = strain_of(&all) > 2 ? strain_of(&all) - 1 : 0;
    poses[1] = other_start(job, &fit.pose);
    leave_out_wrong_cameras(job, &fit);
  }
  if (!bore_pose_fit_settle(&fit, adapts)) return BORE_NO_MEMORY;
  if (descend(job, &poses[1]) == INFINITY) poses[1] = fit.pose;
  if (bore_pose_fit_compare(&fit, &poses[1]) && !bore_pose_fit_settle(&fit, adapts)) {
    return BORE_NO_MEMORY;
  }
  if (fit.tally.count < 4) {
    return bore_fail(&result->reason, BORE_INCONSISTENT,
                     "fewer than four rows fit all cameras at once; raise the threshold");
  }
  bore_pixel_rows core;
  if (!bore_pose_fit_take_core(&fit, &core)) return BORE_NO_MEMORY;
  if (fit.threshold_px < INFINITY && !bore_pose_fit_soften(&fit)) return BORE_NO_MEMORY;
  count_rejected(job);
  return bore_pose_fit_conclude(&fit, NULL, result);
}

static bore_status solve(bore_work *work, const bore_rig *rig, const bore_rig_sightings *input,
                         const bore_pose_options *options, bore_rig_pose_result *result) {
  bore_reason *reason = &result->pose.reason;
  const bore_placed_camera *cameras = NULL;
  bore_status status = bore_take_cameras(work, rig, &result->cameras, &cameras, reason);
  if (status != BORE_OK) return status;
  const bore_camera *first = &cameras->sensor->camera;
  status = bore_check_pose_input(&input->points_m, input->pixels, first, options, reason);
  if (status != BORE_OK) return status;
  for (size_t i = 0; i < input->points_m.count; i++) {
    if ((size_t)input->camera_of_row[i] >= result->cameras.count) {
      return bore_fail(reason, BORE_BAD_INPUT, "row %zu has camera %lld; the rig has 0 to %zu",
                       i + 1, (long long)input->camera_of_row[i], result->cameras.count - 1);
    }
    input->cameras[input->camera_of_row[i]].rows++;
  }
  if (options->inlier_mask) memset(options->inlier_mask, 0, input->points_m.count);
  rig_job job = {.verdicts = input->cameras,
                 .options = options,
                 .pixel = bore_usual_pixel(first),
                 .stated_px = bore_stated_miss_px(cameras, result->cameras.count)};
  if (!load(input, cameras, result->cameras.count, work, &job)) return BORE_NO_MEMORY;
  result->pose.dropped = hear_witnesses(&job);
  bore_give_no_pose(&result->pose);
  return bore_work_continues(work) ? fit_all(&job, &result->pose) : BORE_NO_MEMORY;
}

bore_status bore_solve_rig_pose(const bore_rig *rig, const bore_rig_sightings *sightings,
                                const bore_pose_options *options, bore_rig_pose_result *result) {
  const bore_pose_options chosen = options ? *options : bore_pose_defaults();
  *result = (bore_rig_pose_result){.cameras.each = sightings->cameras};
  bore_work work;
  const bore_status status = bore_work_begin(&work, &chosen.compute, &result->pose.reason);
  if (status != BORE_OK) return status;
  return bore_work_end(&work, solve(&work, rig, sightings, &chosen, result), &result->pose.reason);
}
