// bore_triangulate(): audits the cameras on a sample, settles every point, and counts the outcome.
#include "base/sizes.h"
#include "base/status.h"
#include "math/pose.h"
#include "math/quantile.h"
#include "pose/certainty.h"
#include "pose/placed.h"
#include "pose/triangulate/audit.h"

enum { GRAIN = 2048, MANY_POINTS = 10 };

typedef struct {
  bore_eyes eyes;
  const bore_point_views *views;
  bool is_rig_unsound;
} job;

static void settle_chunk(void *context, bore_chunk chunk) {
  const job *all = context;
  const size_t count = chunk.end - chunk.begin, first = chunk.begin * all->eyes.count;
  const bore_vec2 *pixels = all->views->pixels + first;
  bool *rejected = all->views->rejected + first;
  bore_triangulated *points = all->views->points + chunk.begin;
  bore_start_points(&all->eyes, all->views->cameras, pixels, count, rejected);
  if (!all->is_rig_unsound) bore_settle_points(&all->eyes, pixels, rejected, count, points);
  for (size_t i = 0; all->is_rig_unsound && i < count; i++) {
    points[i] = bore_marked_point(BORE_POINT_INCONSISTENT);
  }
}

static void count_outcome(const bore_point_views *views, bore_triangulate_result *result) {
  size_t *const counts[] = {&result->points, &result->too_few_views, &result->parallel,
                            &result->behind, &result->inconsistent};
  double squares = 0, used = 0;
  for (size_t i = 0, cell = 0; i < views->count; i++) {
    const bore_triangulated *point = &views->points[i];
    ++*counts[point->status];
    used += point->views;
    result->two_view_points += point->views == 2;
    if (point->views) squares += point->views * point->rmse_px * point->rmse_px;
    for (size_t c = 0; c < result->cameras.count; c++, cell++) {
      views->cameras[c].rows += bore_is_seen(views->pixels[cell]);
      views->cameras[c].rejected += views->rejected[cell];
    }
  }
  result->rmse_px = sqrt(squares / used);
}

// How far a point slides along one of its two rays as the other turns.
static double knock_of(const job *all, size_t point) {
  const size_t width = all->eyes.count;
  bore_vec3 rays[2] = {0};
  for (size_t c = 0, found = 0; c < width && found < 2; c++) {
    const size_t cell = point * width + c;
    if (!bore_is_seen(all->views->pixels[cell]) || all->views->rejected[cell]) continue;
    const bore_vec3 centre_m =
        bore_pose_inverse(all->eyes.cameras[c].camera_from_first).translation;
    rays[found++] = bore_subtract(all->views->points[point].position_m, centre_m);
  }
  return bore_norm(rays[1]) / bore_norm(bore_cross(bore_unit(rays[0]), bore_unit(rays[1])));
}

static double usual_knock(const job *all, size_t two_view_points) {
  enum { LOOKS = 63 };
  double knocks[LOOKS];
  size_t count = 0;
  const size_t stride = bore_divide_up(two_view_points, LOOKS);
  for (size_t i = 0, seen = 0; seen < two_view_points; i++) {
    if (all->views->points[i].views == 2 && seen++ % stride == 0)
      knocks[count++] = knock_of(all, i);
  }
  return count ? bore_quantile(knocks, count, 0.5) : 0;
}

// Where most rays fail to meet, the rest meet only by luck.
static void disown_points(const bore_point_views *views, bore_triangulate_result *result) {
  for (bore_triangulated *point = views->points; point < views->points + views->count; point++) {
    if (point->status == BORE_POINT_OK) *point = bore_marked_point(BORE_POINT_INCONSISTENT);
  }
  result->inconsistent += result->points;
  result->points = result->two_view_points = 0;
}

static bore_status conclude(bore_triangulate_result *result) {
  const size_t wrong = result->behind + result->inconsistent;
  if (result->points > 0 && (wrong < MANY_POINTS || wrong <= result->points)) return BORE_OK;
  if (result->points == 0 && wrong <= result->too_few_views + result->parallel) {
    return bore_fail(&result->reason, BORE_UNDERDETERMINED, "%s",
                     result->parallel ? "the rays are parallel; move nearer, or widen the baseline"
                                      : "no point has two usable views; give a point the same "
                                        "name and moment in each camera");
  }
  return bore_fail(&result->reason, BORE_INCONSISTENT,
                   "the rays of most points %s; check the cameras' order, the points' pairing, "
                   "and that the rig's mounts are not inverted",
                   result->behind > result->inconsistent ? "meet behind a camera" : "do not meet");
}

static bool has_uncertainty(const bore_eyes *eyes) {
  double sum = 0;
  for (size_t c = 0; c < eyes->count; c++) {
    sum += eyes->cameras[c].sensor->intrinsics_covariance.m[0][0];
    for (int i = 0; i < 6; i++) sum += eyes->cameras[c].mount_covariance.m[i][i];
  }
  return sum > 0;
}

static bore_status triangulate(bore_work *work, const bore_rig *rig, const bore_point_views *views,
                               double noise_px, bore_triangulate_result *result) {
  job all = {.eyes.simd = work->simd, .views = views};
  bore_status status =
      bore_take_cameras(work, rig, &result->cameras, &all.eyes.cameras, &result->reason);
  all.eyes.count = result->cameras.count;
  if (status == BORE_OK) {
    status = bore_audit_cameras(work, views, noise_px, &all.eyes, &result->reason);
  }
  all.is_rig_unsound = status == BORE_INCONSISTENT;
  if (status != BORE_OK && !all.is_rig_unsound) return status;
  result->includes_rig = all.eyes.with_rig = has_uncertainty(&all.eyes);
  if (!bore_work_loop(work, views->count, GRAIN, settle_chunk, &all)) return BORE_NO_MEMORY;
  result->noise_px = all.eyes.noise_px;
  count_outcome(views, result);
  if (!all.is_rig_unsound) status = conclude(result);
  if (status == BORE_INCONSISTENT) disown_points(views, result);
  result->knock_m_rad = usual_knock(&all, result->two_view_points);
  return status;
}

bore_status bore_triangulate(const bore_rig *rig, const bore_point_views *views,
                             const bore_triangulate_options *options,
                             bore_triangulate_result *result) {
  const bore_triangulate_options chosen = options ? *options : (bore_triangulate_options){0};
  *result = (bore_triangulate_result){.cameras.each = views->cameras};
  if (views->count == 0) {
    return bore_fail(&result->reason, BORE_BAD_INPUT, "there are no points; give one or more");
  }
  bore_work work;
  bore_status status = bore_check_pixel_noise(chosen.noise_px, &result->reason);
  if (status == BORE_OK) status = bore_work_begin(&work, &chosen.compute, &result->reason);
  if (status != BORE_OK) return status;
  status = triangulate(&work, rig, views, chosen.noise_px, result);
  return bore_work_end(&work, status, &result->reason);
}
