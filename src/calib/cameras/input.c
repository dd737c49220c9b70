#include <math.h>
#include <stdlib.h>

#include "base/status.h"
#include "calib/cameras/job.h"
#include "math/vec3.h"

enum { MAX_SIDE_PX = 1 << 20, MAX_INSTANTS = 1 << 20 };

static bore_status check_camera(const bore_camera_setup *setup, bore_reason *reason) {
  if (setup->width < 2 || setup->height < 2 || setup->width > MAX_SIDE_PX ||
      setup->height > MAX_SIDE_PX) {
    return bore_fail(
        reason, BORE_BAD_INPUT,
        "the size of the images of %s is %zux%zu; give their width and height in pixels",
        setup->name, setup->width, setup->height);
  }
  const bore_camera *known = setup->known;
  if (!known) return BORE_OK;
  if (known->width > 0 && (known->width != setup->width || known->height != setup->height)) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "the lens given for %s is for images of %zux%zu, but these measure "
                     "%zux%zu; take images of that size, or calibrate the lens anew",
                     setup->name, known->width, known->height, setup->width, setup->height);
  }
  return bore_camera_check(known, reason);
}

bore_status bore_check_camera_views(const bore_camera_views *input,
                                    const bore_calibrate_cameras_options *options,
                                    bore_reason *reason) {
  if (!input || !input->cameras || !input->views || input->view_count == 0) {
    return bore_fail(reason, BORE_BAD_INPUT, "there is no view of the board; give some");
  }
  if (input->camera_count == 0 || input->camera_count > BORE_MAX_CALIBRATED_CAMERAS) {
    return bore_fail(reason, BORE_BAD_INPUT, "there are %zu cameras; give from 1 to %d at a time",
                     input->camera_count, BORE_MAX_CALIBRATED_CAMERAS);
  }
  if (!bore_model_name(options->model)) {
    return bore_fail(reason, BORE_BAD_INPUT, "the model is %d; give a bore_model",
                     (int)options->model);
  }
  bore_status status = bore_board_check(input->board, reason);
  for (size_t i = 0; status == BORE_OK && i < input->view_count; i++) {
    const bore_view *view = input->views + i;
    if (view->camera < input->camera_count && view->instant < MAX_INSTANTS) continue;
    return bore_fail(reason, BORE_BAD_INPUT,
                     "view %zu is of camera %zu at instant %zu; count the %zu cameras and the "
                     "instants from 0",
                     i, view->camera, view->instant, input->camera_count);
  }
  return status;
}

// `last_seen` holds, for each id, the number of the last view that had it.
static bore_status check_corners(const bore_calibration_job *job, size_t index, size_t *last_seen) {
  const bore_view *view = job->input.views + index;
  const bore_camera_setup *setup = job->setups + view->camera;
  const char *camera = job->result->cameras[view->camera].name;
  const char *image = job->result->views[index].image;
  bore_reason *reason = &job->result->reason;
  const double margin_px = 0.02 * (double)setup->width;  // Some detectors complete a cut board.
  for (size_t n = 0; n < view->count; n++) {
    const size_t id = view->ids[n];
    const bore_vec2 pixel = view->pixels[n];
    if (id >= job->pattern.count || (job->input.board->kind == BORE_BOARD_POINTS &&
                                     !bore_is_finite(job->input.board->points_m[id]))) {
      return bore_fail(reason, BORE_BAD_INPUT,
                       "image %s of %s has corner %zu, which a board with ids from 0 to %zu lacks; "
                       "check the board",
                       image, camera, id, job->pattern.count - 1);
    }
    if (last_seen[id] == index + 1) {
      return bore_fail(reason, BORE_BAD_INPUT, "image %s of %s has corner %zu twice; keep one",
                       image, camera, id);
    }
    last_seen[id] = index + 1;
    if (pixel.x < -margin_px || pixel.x > (double)setup->width + margin_px ||
        pixel.y < -margin_px || pixel.y > (double)setup->height + margin_px) {
      return bore_fail(reason, BORE_BAD_INPUT,
                       "image %s of %s has corner %zu at (%.1f, %.1f), outside its %zux%zu pixels; "
                       "check the image size, whose width comes first",
                       image, camera, id, pixel.x, pixel.y, setup->width, setup->height);
    }
  }
  return BORE_OK;
}

// Leaves out corners that are NaN.
static bool add_view(bore_calibration_job *job, size_t index) {
  const bore_view *view = job->input.views + index;
  bore_snapshot snapshot = {.instant = view->instant, .record = job->result->views + index};
  snapshot.corners = BORE_NEW(job->work->arena, bore_seen_corner, view->count);
  if (!snapshot.corners) return false;
  for (size_t n = 0; n < view->count; n++) {
    if (isnan(view->pixels[n].x + view->pixels[n].y)) continue;
    const uint32_t row = (uint32_t)snapshot.count;
    snapshot.corners[snapshot.count++] =
        (bore_seen_corner){.pixel = view->pixels[n], .id = view->ids[n], .row = row};
  }
  snapshot.kept = snapshot.record->corners = snapshot.count;
  const bore_pose unknown = bore_pose_identity();
  if (snapshot.count >= BORE_LEAST_CORNERS) {
    bore_bundle_add(job->alone + view->camera, snapshot, &unknown);
  }
  return true;
}

static int by_instant(const void *a, const void *b) {
  const bore_snapshot *one = a, *other = b;
  return (one->instant > other->instant) - (one->instant < other->instant);
}

static bore_status order_snapshots(const bore_calibration_job *job, size_t camera) {
  const bore_bundle *own = job->alone + camera;
  qsort(own->snapshots, own->snapshot_count, sizeof *own->snapshots, by_instant);
  for (size_t i = 1; i < own->snapshot_count; i++) {
    if (own->snapshots[i - 1].instant != own->snapshots[i].instant) continue;
    return bore_fail(&job->result->reason, BORE_BAD_INPUT,
                     "%s has two views at instant %zu; give each image an instant of its own",
                     job->result->cameras[camera].name, own->snapshots[i].instant);
  }
  return BORE_OK;
}

bore_status bore_gather_views(bore_calibration_job *job) {
  const bore_camera_views *input = &job->input;
  if (!bore_pattern_init(&job->pattern, input->board, job->work->arena)) return BORE_NO_MEMORY;
  size_t *last_seen = BORE_NEW_ZEROS(job->work->arena, size_t, job->pattern.count);
  for (size_t c = 0; c < input->camera_count; c++) {
    size_t count = 0;
    for (size_t i = 0; i < input->view_count; i++) count += input->views[i].camera == c;
    if (count == 0) {
      return bore_fail(&job->result->reason, BORE_BAD_INPUT,
                       "no image of %s shows the board; add some that do, or leave that camera out",
                       job->setups[c].name);
    }
    if (!bore_bundle_init(job->alone + c, job->work, &job->pattern, 1, count))
      return BORE_NO_MEMORY;
  }
  bore_status status = BORE_OK;
  for (size_t c = 0; status == BORE_OK && c < input->camera_count; c++) {
    status = check_camera(job->setups + c, &job->result->reason);
  }
  for (size_t i = 0; status == BORE_OK && i < input->view_count; i++) {
    status = check_corners(job, i, last_seen);
    if (status == BORE_OK && !add_view(job, i)) return BORE_NO_MEMORY;
  }
  for (size_t c = 0; status == BORE_OK && c < input->camera_count; c++) {
    status = order_snapshots(job, c);
  }
  return status;
}
