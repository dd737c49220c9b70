#include "base/status.h"
#include "calib/cameras/field.h"
#include "calib/cameras/job.h"
#include "math/angles.h"
#include "math/vec3.h"

static const double LEAST_TILT_RAD = 5 * BORE_DEGREE;
static const double MOST_SIGMA = 0.02;  // Of a focal length, and of a principal point in radians.
static const double MOST_ERROR = 0.08;  // The noise, as a share of the board's radius in the image.
static const double MOST_TAG_ERROR = 0.006;  // Of a corner's place, as a share of the tag.

// The noise of a camera's corners, as a share of how large the board appears.
static double relative_noise(const bore_bundle *alone) {
  double sum = 0;
  for (size_t i = 0; i < alone->snapshot_count; i++) {
    const bore_snapshot *snapshot = alone->snapshots + i;
    const bore_vec2 origin = snapshot->corners[0].pixel;
    bore_vec2 mean = {0, 0};
    double squares = 0;
    for (size_t n = 0; n < snapshot->count; n++) {
      const bore_vec2 at = {snapshot->corners[n].pixel.x - origin.x,
                            snapshot->corners[n].pixel.y - origin.y};
      mean.x += at.x / (double)snapshot->count;
      mean.y += at.y / (double)snapshot->count;
      squares += (at.x * at.x + at.y * at.y) / (double)snapshot->count;
    }
    sum += sqrt(squares - mean.x * mean.x - mean.y * mean.y);
  }
  return alone->roles->noise_px * (double)alone->snapshot_count / sum;
}

static bore_status check_board_fits(const bore_calibration_job *job, size_t c) {
  const bore_calibrated_camera *camera = job->result->cameras + c;
  const bore_camera_notes *notes = job->notes + c;
  bore_reason *reason = &job->result->reason;
  const bool is_known = job->setups[c].known;
  const double alone_px = job->rig.roles[c].alone_noise_px;
  const bool fits_badly = alone_px > 3 * notes->free_noise_px + 0.1;
  if (fits_badly && !is_known && job->options.model != BORE_MODEL_AUTO) {
    return bore_fail(reason, BORE_INCONSISTENT,
                     "the %s model leaves errors of %.2f px in %s, where another leaves %.2f; "
                     "leave the model to be chosen",
                     bore_model_name(camera->model), M_SQRT2 * alone_px, camera->name,
                     M_SQRT2 * notes->free_noise_px);
  }
  if (fits_badly && is_known) {
    return bore_fail(reason, BORE_INCONSISTENT,
                     "the lens given for %s leaves errors of %.2f px where a new fit would leave "
                     "%.2f; check that it is this camera's, or calibrate it anew",
                     camera->name, M_SQRT2 * alone_px, M_SQRT2 * notes->free_noise_px);
  }
  if (relative_noise(job->alone + c) < MOST_ERROR) return BORE_OK;
  return bore_fail(reason, BORE_INCONSISTENT,
                   "no lens makes the corners of %s into this board, and errors of %.1f px are "
                   "left; check the board's kind, and that its columns and rows are not exchanged",
                   camera->name, M_SQRT2 * alone_px);
}

// A free shape would hide a wrong gap between the tags, and all lengths would then be off.
static bore_status check_tag_spacing(const bore_calibration_job *job) {
  const bore_board *board = job->input.board;
  if (board->kind != BORE_BOARD_APRILGRID || job->result->board_shape != BORE_SHAPE_FREE ||
      job->rig.point_sigma_m < MOST_TAG_ERROR * board->marker_m) {
    return BORE_OK;
  }
  return bore_fail(
      &job->result->reason, BORE_INCONSISTENT,
      "the tags' corners lie up to %.1f mm from where the board's description puts "
      "them; measure a tag and the gap beside it, which is given as a share of the tag",
      1e3 * job->result->board_error_m);
}

static bore_status check_rig_fits(const bore_calibration_job *job, size_t c) {
  const bore_calibrated_camera *camera = job->result->cameras + c;
  const size_t offered = job->links[c].offered;
  const double alone_px = job->rig.roles[c].alone_noise_px;
  const double joined_px = camera->inlier_rms_px / M_SQRT2;
  const bool is_torn = offered > 0 && 2 * camera->shared_views <= offered;
  if (!is_torn && joined_px < 8 * alone_px + 0.5) return BORE_OK;
  bore_reason *reason = &job->result->reason;
  if (is_torn) {
    bore_fail(reason, BORE_INCONSISTENT, "only %zu of the %zu shared views of %s fit one mount",
              camera->shared_views, offered, camera->name);
  } else {
    bore_fail(reason, BORE_INCONSISTENT, "%s fits to %.2f px alone, but to %.2f px in the rig",
              camera->name, M_SQRT2 * alone_px, M_SQRT2 * joined_px);
  }
  bore_reason_append(reason,
                     "; check that paired images were taken at the same instant, that the board "
                     "was held still, and that no camera moved on the rig");
  return BORE_INCONSISTENT;
}

static bore_status check_lens(const bore_calibration_job *job, size_t c) {
  const bore_calibrated_camera *camera = job->result->cameras + c;
  if (job->setups[c].known ||
      (isfinite(camera->rms_px) &&
       bore_field_is_covered(&camera->camera, job->rig.roles[c].seen_rad))) {
    return BORE_OK;
  }
  return bore_fail(&job->result->reason, BORE_INCONSISTENT,
                   "the %s model cannot cover the field of %s without folding; %s",
                   bore_model_name(camera->model), camera->name,
                   job->options.model == BORE_MODEL_AUTO
                       ? "add views with the board at the image's edges"
                       : "leave the model to be chosen");
}

// Of the pixels for each radian at the axis, as a share of them. For some lenses that is not fx.
static double focal_sigma(const bore_calibrated_camera *camera) {
  const double angle_rad = 1e-4;
  bore_camera lens = camera->camera;
  bore_lens_open(&lens);
  bore_vec2 pixel;
  double slopes[2][BORE_MAX_INTRINSICS], variance = 0;
  bore_camera_linearize(&lens, (bore_vec3){angle_rad, 0, 1}, &pixel, NULL, slopes);
  slopes[0][BORE_CX] = 0;
  for (size_t i = 0; i < BORE_MAX_INTRINSICS; i++) {
    for (size_t j = 0; j < BORE_MAX_INTRINSICS; j++) {
      variance += slopes[0][i] * camera->covariance.m[i][j] * slopes[0][j];
    }
  }
  return sqrt(variance) / fabs(pixel.x - lens.cx);
}

// Whether it is the first, whose cause the reason gives.
static bool mark_free(bore_calibrate_cameras_result *result, size_t camera, bore_camera_part kind) {
  result->unobservable[result->unobservable_count++] = (bore_free_part){camera, kind};
  return result->unobservable_count == 1;
}

static void find_free_lens(const bore_calibration_job *job, size_t c) {
  bore_calibrate_cameras_result *result = job->result;
  const bore_calibrated_camera *camera = result->cameras + c;
  if (job->setups[c].known) return;
  const bool is_flat = job->pattern.is_flat;
  const bool lacks_tilt = is_flat && !(job->tilts[c].sure_rad > LEAST_TILT_RAD);
  const bool lacks_views = is_flat && job->notes[c].distinct_poses < 3;
  const double focal = focal_sigma(camera);
  const double centre_px = fmax(camera->sigmas[BORE_CX], camera->sigmas[BORE_CY]);
  const bool is_first = result->unobservable_count == 0;
  if (lacks_tilt || lacks_views || !(focal < MOST_SIGMA))
    mark_free(result, c, BORE_FREE_FOCAL_LENGTH);
  if (lacks_tilt || lacks_views ||
      !(centre_px < MOST_SIGMA * bore_camera_central_focal_px(job->rig.at.lenses + c).x)) {
    mark_free(result, c, BORE_FREE_PRINCIPAL_POINT);
  }
  if (!is_first || result->unobservable_count == 0) return;

  bore_reason *reason = &result->reason;
  if (lacks_views) {
    bore_reason_append(reason, "%s saw the board in only %s", camera->name,
                       job->notes[c].distinct_poses == 1 ? "one pose" : "two poses");
  } else if (lacks_tilt) {
    bore_reason_append(reason,
                       "%s always saw the board at much the same tilt, so its focal length "
                       "cannot be told from the board's distance",
                       camera->name);
  } else if (isfinite(focal + centre_px)) {
    bore_reason_append(reason,
                       "the views fix the focal length of %s only to %.1f%%, and its principal "
                       "point to %.0f px",
                       camera->name, 100 * focal, centre_px);
  } else {
    bore_reason_append(reason, "the views do not fix the lens of %s", camera->name);
  }
  bore_reason_append(reason,
                     "; add views in which the board fills much of the image and is tilted by 20 "
                     "to 45 degrees, to the left, to the right, up and down");
}

static void find_free_mount(const bore_calibration_job *job, size_t c) {
  bore_calibrate_cameras_result *result = job->result;
  const bore_link *link = job->links + c;
  const char *name = result->cameras[c].name;
  const bool is_vague = !isfinite(result->cameras[c].mount_covariance.m[0][0]);
  if (!(is_vague || link->is_ambiguous) || !mark_free(result, c, BORE_FREE_MOUNT)) return;
  if (link->anchor != 0) {
    bore_reason_append(&result->reason,
                       "no chain of shared views joins %s to %s; add views that it shares with "
                       "another camera, under the same name or stamp",
                       name, result->cameras[0].name);
  } else if (link->is_ambiguous) {
    bore_reason_append(&result->reason,
                       "the views that %s shares fit as well with the chessboard turned round; add "
                       "shared views with the board elsewhere and tilted otherwise",
                       name);
  } else {
    bore_reason_append(&result->reason,
                       "the views do not fix the mount of %s; add views that it shares", name);
  }
}

// A fit to too little can also fold, and the lack is then the cause.
bore_status bore_judge_calibration(bore_calibration_job *job) {
  const size_t count = job->result->camera_count;
  bore_status status = BORE_OK;
  for (size_t c = 0; status == BORE_OK && c < count; c++) status = check_board_fits(job, c);
  if (status == BORE_OK) status = check_tag_spacing(job);
  for (size_t c = count; status == BORE_OK && c-- > 0;) status = check_rig_fits(job, c);
  if (status != BORE_OK) return status;
  for (size_t c = 0; c < count; c++) find_free_lens(job, c);
  for (size_t c = 1; c < count; c++) find_free_mount(job, c);
  if (job->result->unobservable_count > 0) return BORE_UNDERDETERMINED;
  for (size_t c = 0; status == BORE_OK && c < count; c++) status = check_lens(job, c);
  return status;
}
