// Chooses ideal cameras, and moves points into them.
#include <boresight/rectify.h>

#include "base/sizes.h"
#include "base/status.h"
#include "base/work.h"
#include "camera/batch.h"
#include "math/mat3.h"

bore_status bore_rectify_camera(const bore_camera *camera, double zoom, bore_rectification *view,
                                bore_reason *reason) {
  const bore_status status = bore_camera_check(camera, reason);
  if (status != BORE_OK) return status;
  if (!(zoom > 0 && isfinite(zoom))) {
    return bore_fail(reason, BORE_BAD_INPUT, "the zoom is %g; give one above zero, such as 1",
                     zoom);
  }
  const bore_vec2 focal_px = bore_camera_central_focal_px(camera);
  const bore_camera ideal = {.fx = zoom * focal_px.x,
                             .fy = zoom * focal_px.y,
                             .cx = camera->cx,
                             .cy = camera->cy,
                             .width = camera->width,
                             .height = camera->height};
  *view = (bore_rectification){*camera, ideal, .ideal_from_source = bore_mat3_identity()};
  return bore_camera_prepare(&view->ideal, reason);
}

// One axis lies along the baseline, and z as near as it can to where the two cameras look.
static bore_mat3 ideal_from_first(bore_pose first_from_second, bore_vec3 *baseline_m) {
  const bore_vec3 shift = first_from_second.translation;
  const bool is_side_by_side = fabs(shift.x) >= fabs(shift.y);
  const double length_m = copysign(bore_norm(shift), is_side_by_side ? shift.x : shift.y);
  const bore_vec3 along = bore_scale(1 / length_m, shift);
  const bore_vec3 ahead =
      bore_add((bore_vec3){0, 0, 1}, bore_mat3_column(first_from_second.rotation, 2));
  const bore_vec3 z = bore_unit(bore_subtract(ahead, bore_scale(bore_dot(ahead, along), along)));
  *baseline_m = is_side_by_side ? (bore_vec3){.x = length_m} : (bore_vec3){.y = length_m};
  return is_side_by_side ? bore_mat3_from_rows(along, bore_cross(z, along), z)
                         : bore_mat3_from_rows(bore_cross(along, z), along, z);
}

// The mean of the two cameras' axes lands where the first one's did.
static bore_camera shared_ideal(const bore_rectification views[2]) {
  bore_camera ideal = views[0].ideal;
  const bore_vec3 ahead = bore_add(bore_mat3_column(views[0].ideal_from_source, 2),
                                   bore_mat3_column(views[1].ideal_from_source, 2));
  ideal.fx = ideal.fy =
      fmin(sqrt(ideal.fx * ideal.fy), sqrt(views[1].ideal.fx * views[1].ideal.fy));
  ideal.cx -= ideal.fx * ahead.x / ahead.z;
  ideal.cy -= ideal.fy * ahead.y / ahead.z;
  return ideal;
}

bore_status bore_rectify_stereo(const bore_camera *first, const bore_camera *second,
                                bore_pose first_from_second, double zoom, bore_stereo *stereo,
                                bore_reason *reason) {
  const double least_cosine = 0.5;  // Of a camera's turn. Past that, a pinhole shows mostly smear.
  bore_rectification *views = stereo->views;
  bore_status status = bore_rectify_camera(first, zoom, &views[0], reason);
  if (status == BORE_OK) status = bore_rectify_camera(second, zoom, &views[1], reason);
  if (status != BORE_OK) return status;
  if (!(bore_norm(first_from_second.translation) > 0)) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "the two cameras stand in one spot; calibrate the mount between them");
  }
  views[0].ideal_from_source = ideal_from_first(first_from_second, &stereo->baseline_m);
  views[1].ideal_from_source =
      bore_mat3_multiply(views[0].ideal_from_source, first_from_second.rotation);
  for (int i = 0; i < 2; i++) {
    if (views[i].ideal_from_source.m[2][2] >= least_cosine) continue;
    return bore_fail(reason, BORE_BAD_INPUT,
                     "the cameras look far apart, or along the line between them, so rectifying "
                     "would turn one by over 60 degrees; undistort each alone");
  }
  views[0].ideal = views[1].ideal = shared_ideal(views);
  return BORE_OK;
}

bore_status bore_rectify_rig(const bore_rig *rig, const char *first, const char *second,
                             double zoom, bore_stereo *stereo, bore_reason *reason) {
  const bore_sensor *a = bore_rig_camera_at(rig, 0), *b = bore_rig_camera_at(rig, 1);
  if (!b || ((!first || !second) && (first || second || bore_rig_camera_at(rig, 2)))) {
    return bore_fail(reason, BORE_BAD_INPUT, "%s",
                     b ? "it is not clear which two cameras are the pair; name both"
                       : "the rig has fewer than two cameras; give one with a stereo pair");
  }
  bore_pose first_from_second;
  bore_status status = first ? bore_rig_camera(rig, first, &a, reason) : BORE_OK;
  if (status == BORE_OK && second) status = bore_rig_camera(rig, second, &b, reason);
  if (status == BORE_OK) {
    status = bore_rig_transform(rig, a->name, b->name, &first_from_second, NULL, reason);
  }
  if (status != BORE_OK) return status;
  return bore_rectify_stereo(&a->camera, &b->camera, first_from_second, zoom, stereo, reason);
}

typedef struct {
  const bore_rectification *view;
  const bore_vec2 *from;
  bore_vec2 *to;
  bore_simd simd;
} point_job;

static void move_points(void *context, bore_chunk chunk) {
  enum { BATCH = 256 };
  const point_job *job = context;
  bore_vec3 rays[BATCH];
  for (size_t first = chunk.begin; first < chunk.end; first += BATCH) {
    const size_t count = bore_min_size(BATCH, chunk.end - first);
    const bore_vec2 *from = job->from + first;
    if (job->view->shutter.line_delay_s != 0) {
      bore_shutter_correct(&job->view->source, job->view->shutter, from, count, job->to + first);
      from = job->to + first;
    }
    BORE_KERNEL(job->simd, bore_unproject_rows)(&job->view->source, from, count, rays);
    for (size_t i = 0; i < count; i++) {
      rays[i] = bore_mat3_apply(job->view->ideal_from_source, rays[i]);
    }
    BORE_KERNEL(job->simd, bore_project_rows)(&job->view->ideal, rays, count, job->to + first);
  }
}

bore_status bore_rectify_points(const bore_rectification *view, const bore_vec2 *pixels,
                                size_t count, const bore_compute *compute, bore_vec2 *rectified,
                                bore_reason *reason) {
  enum { GRAIN = 16384 };
  bore_work work;
  bore_status status = bore_camera_check(&view->source, reason);
  if (status == BORE_OK) status = bore_camera_check(&view->ideal, reason);
  if (status == BORE_OK) status = bore_work_begin(&work, compute, reason);
  if (status != BORE_OK) return status;
  point_job job = {view, pixels, rectified, work.simd};
  bore_work_loop(&work, count, GRAIN, move_points, &job);
  return bore_work_end(&work, BORE_OK, reason);
}
