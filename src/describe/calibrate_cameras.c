#include <math.h>

#include "base/sizes.h"
#include "base/status.h"
#include "describe/pictures_to_add.h"
#include "describe/summary.h"

// Defines a member's `derive`, in which `own` is the result or the record.
#define DERIVE(function, type, ...)                \
  static bore_value function(const void *record) { \
    const type *own = record;                      \
    return (bore_value){__VA_ARGS__};              \
  }

#define RECORDS(array, count, members_of_each)                            \
  .description = &(members_of_each), .records = (array), .rows = (count), \
  .row_bytes = sizeof *(array)

#define DESCRIBE_RECORD(name, members) \
  static const bore_description name = {members, BORE_COUNT_OF(members), NULL}

DERIVE(trial_model, bore_model_trial, .text = bore_model_name(own->model))

static const bore_member trial_members[] = {
    BORE_DERIVED_MEMBER(model, trial_model),
    BORE_MEMBER(bore_model_trial, heldout_rms_px, BORE_MEMBER_NUMBER),
    BORE_MEMBER(bore_model_trial, folds, BORE_MEMBER_FLAG),
};
DESCRIBE_RECORD(trial, trial_members);

static const bore_member depth_members[] = {
    BORE_MEMBER(bore_depth_error, distance_m, BORE_MEMBER_NUMBER),
    BORE_MEMBER(bore_depth_error, calibration_sigma_m, BORE_MEMBER_NUMBER),
    BORE_MEMBER(bore_depth_error, matching_sigma_m, BORE_MEMBER_NUMBER),
};
DESCRIBE_RECORD(depth_error, depth_members);

static size_t intrinsics_count(const bore_calibrated_camera *camera) {
  return BORE_MAX_INTRINSICS - BORE_MAX_DISTORTION + camera->camera.distortion_count;
}

static const char *fit_name(const bore_calibrated_camera *camera) {
  return camera->model == BORE_MODEL_AUTO ? "held" : bore_model_name(camera->model);
}

DERIVE(camera_name, bore_calibrated_camera, .text = own->name)
DERIVE(camera_lens, bore_calibrated_camera, .text = bore_lens_name(own->camera.lens))
DERIVE(camera_fit, bore_calibrated_camera, .text = fit_name(own))
DERIVE(camera_distortion, bore_calibrated_camera, .numbers = own->camera.distortion,
       .rows = own->camera.distortion_count)
DERIVE(camera_sigmas, bore_calibrated_camera, .numbers = own->sigmas, .rows = intrinsics_count(own))
DERIVE(camera_covariance, bore_calibrated_camera, .numbers = own->covariance.m[0],
       .rows = intrinsics_count(own), .columns = intrinsics_count(own),
       .row_bytes = sizeof own->covariance.m[0])
DERIVE(camera_map, bore_calibrated_camera, .numbers = own->projection_sigma_px[0],
       .rows = BORE_MAP_ROWS, .columns = BORE_MAP_COLUMNS,
       .row_bytes = sizeof own->projection_sigma_px[0])
DERIVE(camera_trials, bore_calibrated_camera, RECORDS(own->trials, own->trial_count, trial))
DERIVE(camera_depth_errors, bore_calibrated_camera,
       RECORDS(own->depth_errors, own->depth_error_count, depth_error))

// clang-format off
#define CAMERA(name, kind) BORE_MEMBER(bore_calibrated_camera, name, BORE_MEMBER_##kind)
#define LENS(name, kind) {#name, BORE_MEMBER_##kind, offsetof(bore_calibrated_camera, camera.name), NULL}

static const bore_member camera_members[] = {
    BORE_DERIVED_MEMBER(name, camera_name),
    BORE_DERIVED_MEMBER(model, camera_lens),
    BORE_DERIVED_MEMBER(fitted_as, camera_fit),
    LENS(fx, NUMBER), LENS(fy, NUMBER), LENS(cx, NUMBER), LENS(cy, NUMBER), LENS(skew, NUMBER),
    BORE_DERIVED_MEMBER(distortion, camera_distortion),
    LENS(width, COUNT), LENS(height, COUNT),
    {"valid_angle_rad", BORE_MEMBER_NUMBER,
     offsetof(bore_calibrated_camera, camera.valid.angle_rad), NULL},
    BORE_DERIVED_MEMBER(sigmas, camera_sigmas),
    BORE_DERIVED_MEMBER(covariance, camera_covariance),
    CAMERA(camera_from_first, POSE), CAMERA(mount_covariance, COVARIANCE),
    CAMERA(baseline_m, NUMBER), CAMERA(baseline_sigma_m, NUMBER),
    CAMERA(views, COUNT), CAMERA(shared_views, COUNT),
    CAMERA(corners, COUNT), CAMERA(outliers, COUNT),
    CAMERA(rms_px, NUMBER), CAMERA(inlier_rms_px, NUMBER), CAMERA(heldout_rms_px, NUMBER),
    CAMERA(centre_sigma_px, NUMBER), CAMERA(worst_sigma_px, NUMBER),
    BORE_DERIVED_MEMBER(projection_sigma_px, camera_map),
    BORE_DERIVED_MEMBER(trials, camera_trials),
    BORE_DERIVED_MEMBER(depth_errors, camera_depth_errors),
};
// clang-format on
const bore_description bore_calibrated_camera_description = {camera_members,
                                                             BORE_COUNT_OF(camera_members), NULL};

DERIVE(view_image, bore_view_fit, .text = own->image)
DERIVE(view_use, bore_view_fit, .text = bore_view_use_name(own->use))

static const bore_member view_members[] = {
    BORE_MEMBER(bore_view_fit, camera, BORE_MEMBER_COUNT),
    BORE_DERIVED_MEMBER(image, view_image),
    BORE_DERIVED_MEMBER(use, view_use),
    BORE_MEMBER(bore_view_fit, reordered, BORE_MEMBER_FLAG),
    BORE_MEMBER(bore_view_fit, corners, BORE_MEMBER_COUNT),
    BORE_MEMBER(bore_view_fit, outliers, BORE_MEMBER_COUNT),
    BORE_MEMBER(bore_view_fit, rms_px, BORE_MEMBER_NUMBER),
    BORE_MEMBER(bore_view_fit, camera_from_board, BORE_MEMBER_POSE),
};
DESCRIBE_RECORD(view_record, view_members);

DERIVE(free_kind, bore_free_part, .text = bore_camera_part_name(own->kind))

static const bore_member free_members[] = {
    BORE_MEMBER(bore_free_part, camera, BORE_MEMBER_COUNT),
    BORE_DERIVED_MEMBER(kind, free_kind),
};
DESCRIBE_RECORD(free_part, free_members);

typedef bore_calibrate_cameras_result calibration;

DERIVE(all_cameras, calibration,
       RECORDS(own->cameras, own->camera_count, bore_calibrated_camera_description))
DERIVE(all_views, calibration, RECORDS(own->views, own->view_count, view_record))
DERIVE(all_free, calibration, RECORDS(own->unobservable, own->unobservable_count, free_part))
DERIVE(shape_name, calibration, .text = bore_board_shape_name(own->board_shape))

static const bore_member members[] = {
    BORE_DERIVED_MEMBER(cameras, all_cameras),
    BORE_MEMBER(calibration, rms_px, BORE_MEMBER_NUMBER),
    BORE_MEMBER(calibration, heldout_rms_px, BORE_MEMBER_NUMBER),
    BORE_MEMBER(calibration, sigma_inflation, BORE_MEMBER_NUMBER),
    BORE_DERIVED_MEMBER(board_shape, shape_name),
    BORE_MEMBER(calibration, board_error_m, BORE_MEMBER_NUMBER),
    BORE_DERIVED_MEMBER(unobservable, all_free),
    BORE_DERIVED_MEMBER(views, all_views),
};

static bore_phrase with_sigma(double value, double sigma) {
  return sigma == 0 ? bore_phrase_from("%.2f", value)
                    : bore_phrase_from("%.2f +- %.2f", value, sigma);
}

static void summarize_lens(FILE *text, const bore_calibrated_camera *camera) {
  const bore_camera *lens = &camera->camera;
  const double *sigmas = camera->sigmas;
  fprintf(text, "%s: %s, %zux%zu, ", camera->name, bore_lens_name(lens->lens), lens->width,
          lens->height);
  if (camera->model == BORE_MODEL_AUTO) {
    fputs("held as given\n", text);
  } else {
    fprintf(text, "%s as %s\n", camera->trial_count ? "chosen" : "fitted", fit_name(camera));
  }
  bore_summary_line(text, "  focal", "fx %s, fy %s px", with_sigma(lens->fx, sigmas[0]).text,
                    with_sigma(lens->fy, sigmas[1]).text);
  bore_summary_line(text, "  centre", "cx %s, cy %s px", with_sigma(lens->cx, sigmas[2]).text,
                    with_sigma(lens->cy, sigmas[3]).text);
  if (lens->skew != 0)
    bore_summary_line(text, "  skew", "%s px", with_sigma(lens->skew, sigmas[4]).text);
  bore_reason terms = {""};
  for (size_t i = 0; i < lens->distortion_count; i++) {
    bore_reason_append(&terms, "%s%.5g", i ? " " : "", lens->distortion[i]);
  }
  if (terms.text[0]) bore_summary_line(text, "  distortion", "%s", terms.text);
  bore_summary_line(
      text, "  error", "%.3f px rms, %.3f held out, in %zu views; %zu of %zu corners are outliers",
      camera->rms_px, camera->heldout_rms_px, camera->views, camera->outliers, camera->corners);
  if (camera->worst_sigma_px > 0) {
    bore_summary_line(text, "  projection",
                      "good to %.2g px at the centre and %.3g px at worst (one sigma)",
                      camera->centre_sigma_px, camera->worst_sigma_px);
  }
}

static void summarize_mount(FILE *text, const bore_calibrated_camera *camera, const char *first) {
  if (isnan(camera->baseline_m)) return;
  const bore_pose first_from_camera = bore_pose_inverse(camera->camera_from_first);
  const bore_vec3 at = first_from_camera.translation;
  const bore_vec3 turn = bore_rotation_to_vector(first_from_camera.rotation);
  const double(*covariance)[6] = camera->mount_covariance.m;
  bore_summary_line(text, "  baseline", "%.5f m +- %s, at (%.4f, %.4f, %.4f) m in the frame of %s",
                    camera->baseline_m, bore_phrase_length(camera->baseline_sigma_m).text, at.x,
                    at.y, at.z, first);
  bore_summary_line(
      text, "  rotation", "%s +- %s", bore_phrase_angle(hypot(hypot(turn.x, turn.y), turn.z)).text,
      bore_phrase_angle(sqrt(covariance[3][3] + covariance[4][4] + covariance[5][5])).text);
  bore_reason depths = {""};
  for (size_t i = 0; i < camera->depth_error_count; i += 2) {
    const bore_depth_error *error = camera->depth_errors + i;
    bore_reason_append(
        &depths, "%s%s at %g m", i ? ", " : "",
        bore_phrase_length(hypot(error->calibration_sigma_m, error->matching_sigma_m)).text,
        error->distance_m);
  }
  if (depths.text[0]) bore_summary_line(text, "  depth", "good to %s", depths.text);
}

// Names the first few of a camera's views that were reordered, or else those put to some use.
static void list_views(FILE *text, const calibration *result, size_t camera, bore_view_use use) {
  enum { MOST_NAMED = 8 };
  static const struct {
    const char *label, *meaning;
  } lists[] = {
      [BORE_VIEW_USED] = {"  reordered",
                          "numbered otherwise than in the other cameras, and repaired"},
      [BORE_VIEW_UNPAIRED] = {"  unpaired", "at odds with the other cameras; did the board move?"},
      [BORE_VIEW_TOO_SMALL] = {"  too small", "not used, with under six corners"},
      [BORE_VIEW_REJECTED] = {"  rejected", "not used, as the corners do not form the board"},
  };
  bore_reason names = {""};
  size_t count = 0;
  for (const bore_view_fit *view = result->views; view < result->views + result->view_count;
       view++) {
    if (view->camera != camera || !(use == BORE_VIEW_USED ? view->reordered : view->use == use))
      continue;
    if (count++ < MOST_NAMED)
      bore_reason_append(&names, "%s%s", count > 1 ? ", " : "", view->image);
  }
  if (count > MOST_NAMED) bore_reason_append(&names, " and %zu more", count - MOST_NAMED);
  if (count > 0)
    bore_summary_line(text, lists[use].label, "%s: %s", names.text, lists[use].meaning);
}

static void summarize(const void *untyped, bore_status status, bore_frame_names names, FILE *text) {
  (void)names;
  const calibration *result = untyped;
  if (status == BORE_INCONSISTENT) fputs("The best attempt, for diagnosis only:\n", text);
  for (size_t c = 0; c < result->camera_count; c++) {
    summarize_lens(text, result->cameras + c);
    if (c > 0) summarize_mount(text, result->cameras + c, result->cameras[0].name);
    for (bore_view_use use = 0; bore_view_use_name(use); use++) list_views(text, result, c, use);
    const bore_advice advice = bore_pictures_to_add(result, c);
    for (size_t i = 0; status != BORE_INCONSISTENT && i < advice.count; i++) {
      bore_summary_line(text, "  add", "%s", advice.lines[i].text);
    }
  }
  if (result->camera_count > 1) {
    bore_summary_line(text, "rig error", "%.3f px rms, %.3f held out", result->rms_px,
                      result->heldout_rms_px);
  }
  if (result->board_shape != BORE_SHAPE_EXACT) {
    bore_summary_line(text, "board shape", "fitted, as that predicts better; it is up to %s off",
                      bore_phrase_length(result->board_error_m).text);
  }
  for (size_t i = 0; i < result->unobservable_count; i++) {
    const bore_free_part *part = result->unobservable + i;
    bore_summary_line(text, "free", "%s of %s", bore_camera_part_name(part->kind),
                      result->cameras[part->camera].name);
  }
}

const bore_description bore_calibrate_cameras_description = {members, BORE_COUNT_OF(members),
                                                             summarize};
