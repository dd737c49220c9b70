#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/sizes.h"
#include "calib/cameras/effects.h"
#include "calib/cameras/field.h"
#include "calib/cameras/job.h"
#include "math/pose.h"

static const bore_pose no_pose = {{{{NAN, NAN, NAN}, {NAN, NAN, NAN}, {NAN, NAN, NAN}}},
                                  {NAN, NAN, NAN}};

const char *bore_board_shape_name(bore_board_shape shape) {
  static const char *const names[] = {"exact", "bent", "free"};
  return (size_t)shape < BORE_COUNT_OF(names) ? names[shape] : NULL;
}

const char *bore_camera_part_name(bore_camera_part part) {
  static const char *const names[] = {"focal_length", "principal_point", "mount"};
  return (size_t)part < BORE_COUNT_OF(names) ? names[part] : NULL;
}

const char *bore_view_use_name(bore_view_use use) {
  static const char *const names[] = {"used", "unpaired", "too_small", "rejected"};
  return (size_t)use < BORE_COUNT_OF(names) ? names[use] : NULL;
}

void bore_calibrate_cameras_release(bore_calibrate_cameras_result *result) {
  if (!result) return;
  if (result->memory) bore_arena_free(result->memory);
  free(result->memory);
  *result = (bore_calibrate_cameras_result){.reason = result->reason};
}

void *bore_result_take(bore_calibration_job *job, size_t count, size_t size) {
  bore_calibrate_cameras_result *result = job->result;
  if (!result->memory) result->memory = calloc(1, sizeof(bore_arena));
  void *piece = result->memory ? bore_arena_take_zeros(result->memory, count, size) : NULL;
  job->work->arena->exhausted |= !piece;
  return piece;
}

const char *bore_result_text(bore_calibration_job *job, const char *text, size_t length) {
  char *copy = bore_result_take(job, length + 1, 1);
  return copy ? memcpy(copy, text, length) : NULL;
}

bool bore_begin_result(bore_calibration_job *job) {
  const bore_camera_views *input = &job->input;
  bore_calibrate_cameras_result *result = job->result;
  result->cameras = bore_result_take(job, input->camera_count, sizeof *result->cameras);
  result->views = bore_result_take(job, input->view_count, sizeof *result->views);
  result->unobservable = bore_result_take(job, 3 * input->camera_count, sizeof(bore_free_part));
  if (job->work->arena->exhausted) return false;
  result->camera_count = input->camera_count;
  result->view_count = input->view_count;
  for (size_t i = 0; i < input->view_count; i++) {
    const bore_view *view = input->views + i;
    char instant[32];
    snprintf(instant, sizeof instant, "%zu", view->instant);
    const char *image = view->name ? view->name : instant;
    result->views[i] = (bore_view_fit){.camera = view->camera,
                                       .image = bore_result_text(job, image, strlen(image)),
                                       .use = BORE_VIEW_TOO_SMALL,
                                       .rms_px = NAN,
                                       .camera_from_board = no_pose};
  }
  return bore_work_continues(job->work);
}

static size_t cell_of(double pixel, size_t side_px, size_t cells) {
  return bore_min_size((size_t)(fmax(pixel + 0.5, 0) * (double)cells / (double)side_px), cells - 1);
}

// Also adds to the counts of its camera, and to the sums of squares that become its errors.
static bool record_snapshot(bore_calibration_job *job, size_t index) {
  const bore_snapshot *snapshot = job->rig.snapshots + index;
  const bore_camera_setup *setup = job->setups + snapshot->camera;
  bore_calibrated_camera *camera = job->result->cameras + snapshot->camera;
  bore_corner_fit *fits = bore_result_take(job, snapshot->count, sizeof *fits);
  if (!fits) return false;
  const bore_pose camera_from_pattern = bore_bundle_camera_from_pattern(&job->rig, snapshot);
  camera->inlier_rms_px += bore_snapshot_measure(&job->rig, snapshot, camera_from_pattern);
  double squares = 0;
  for (size_t n = 0; n < snapshot->count; n++) {
    const bore_seen_corner *corner = snapshot->corners + n;
    fits[corner->row] = (bore_corner_fit){corner->pixel, corner->error_px, n >= snapshot->kept};
    squares += bore_corner_square_px(corner);
    camera->coverage[cell_of(corner->pixel.y, setup->height, BORE_MAP_ROWS)][cell_of(
        corner->pixel.x, setup->width, BORE_MAP_COLUMNS)] += n < snapshot->kept;
  }
  bore_view_fit *record = snapshot->record;
  record->outliers = snapshot->count - snapshot->kept;
  record->rms_px = sqrt(squares / (double)snapshot->count);
  record->camera_from_board =
      bore_pose_compose(camera_from_pattern, job->pattern.pattern_from_board);
  record->corner_fits = fits;

  camera->views++;
  camera->shared_views += (index > 0 && snapshot[-1].pose == snapshot->pose) ||
                          bore_bundle_pose_end(&job->rig, index) > index + 1;
  camera->corners += snapshot->count;
  camera->outliers += record->outliers;
  camera->rms_px += squares;
  camera->heldout_rms_px += job->heldout.squares_px[index];
  job->result->rms_px += squares;
  job->result->heldout_rms_px += job->heldout.rig_squares_px[index];
  return true;
}

static void record_lens(const bore_calibration_job *job, size_t c, bore_calibrated_camera *camera) {
  const bore_camera_setup *setup = job->setups + c;
  const bore_camera_role *role = job->rig.roles + c;
  const bore_joint_covariance *joint = &job->covariance;
  camera->camera = setup->known ? *setup->known : job->rig.at.lenses[c];
  camera->camera.width = setup->width;
  camera->camera.height = setup->height;
  if (!setup->known) bore_field_prepare(&camera->camera, role->seen_rad);  // The verdict checks.
  const uint8_t *places = role->unknowns.places;
  for (size_t i = 0; i < role->unknowns.count; i++) {
    const double *row = joint->matrix + (joint->first[c] + i) * joint->size + joint->first[c];
    for (size_t j = 0; j < role->unknowns.count; j++) {
      camera->covariance.m[places[i]][places[j]] = row[j];
    }
    camera->sigmas[places[i]] = sqrt(row[i]);
  }
  bore_map_projection_sigmas(camera, role, job->work->simd);
}

static void record_mount(const bore_calibration_job *job, size_t c,
                         bore_calibrated_camera *camera) {
  const bore_joint_covariance *joint = &job->covariance;
  const bool is_linked = job->links[c].anchor == 0;
  camera->camera_from_first = is_linked ? job->rig.at.camera_from_rig[c] : no_pose;
  camera->baseline_m = bore_norm(camera->camera_from_first.translation);
  if (c == 0) return;

  const size_t first = joint->first[c] + job->rig.roles[c].unknowns.count;
  double along[3], variance = 0;
  bore_vec3_to(bore_unit(camera->camera_from_first.translation), along);
  for (size_t i = 0; i < 6; i++) {
    for (size_t j = 0; j < 6; j++) {
      const double fitted = is_linked ? joint->matrix[(first + i) * joint->size + first + j] : NAN;
      const double entry = fitted + joint->from_known_lenses[c].m[i][j];
      camera->mount_covariance.m[i][j] = entry;
      if (i < 3 && j < 3) variance += along[i] * entry * along[j];
    }
  }
  camera->baseline_sigma_m = sqrt(variance);
  bore_find_depth_errors(&job->rig, joint, c, camera);
}

bool bore_finish_result(bore_calibration_job *job) {
  bore_calibrate_cameras_result *result = job->result;
  for (size_t i = 0; i < job->rig.snapshot_count; i++) {
    if (!record_snapshot(job, i)) return false;
  }
  double corners = 0;
  for (size_t c = 0; c < result->camera_count; c++) {
    bore_calibrated_camera *camera = result->cameras + c;
    corners += (double)camera->corners;
    camera->rms_px = sqrt(camera->rms_px / (double)camera->corners);
    camera->heldout_rms_px = sqrt(camera->heldout_rms_px / (double)camera->corners);
    camera->inlier_rms_px =
        sqrt(camera->inlier_rms_px / (double)(camera->corners - camera->outliers));
    if (camera->views < 2) camera->heldout_rms_px = result->heldout_rms_px = NAN;
    memcpy(camera->tilt_rad, job->tilts[c].range_rad, sizeof camera->tilt_rad);
    record_lens(job, c, camera);
    record_mount(job, c, camera);
  }
  result->rms_px = sqrt(result->rms_px / corners);
  result->heldout_rms_px = sqrt(result->heldout_rms_px / corners);
  result->sigma_inflation = job->covariance.inflation;
  for (size_t id = 0; id < job->pattern.count; id++) {
    const double error_m = bore_distance(job->rig.at.points_m[id], job->pattern.points_m[id]);
    result->board_error_m = fmax(result->board_error_m, error_m);
  }
  return true;
}
