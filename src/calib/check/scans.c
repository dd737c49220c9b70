// Scans of two LiDARs: registering one to the other measures their mount.
#include <boresight/register.h>

#include "base/nanoseconds.h"
#include "base/random.h"
#include "base/sizes.h"
#include "calib/check/monitor.h"
#include "cloud/points.h"
#include "math/cholesky.h"
#include "math/mat6.h"
#include "math/pose.h"

enum { KEPT_POINTS = 16384, LEAST_POINTS = 100, FINGERPRINT_POINTS = 64 };

// Scans of one place repeat their errors, so each counts for this many times less.
static const double REPEATS = 4 * BORE_WINDOW_BLOCKS;
static const bore_row_model MODEL = {BORE_PAIR_TERMS, .least_noise = 1, .most_noise = INFINITY};

typedef struct {
  int64_t stamp_ns;
  size_t count;
  double xyz[3 * KEPT_POINTS];
} kept_scan;

struct bore_scan_history {
  kept_scan scans[2];  // The latest two, by turns.
  size_t count;        // Since the stream was last broken.
};

static const kept_scan *scan_before(const struct bore_scan_history *history, size_t age) {
  return &history->scans[(history->count - 1 - age) % 2];
}

// Picks at random from each run of points, as a stride could keep only some of the rings.
static size_t pick(bore_points points, size_t most, double *xyz) {
  const size_t runs = bore_min_size(points.count, most);
  bore_random random = {0};
  size_t count = 0;
  for (size_t run = 0; run < runs; run++) {
    const size_t begin = run * points.count / runs, end = (run + 1) * points.count / runs;
    const bore_vec3 point = bore_point_at(&points, begin + bore_random_index(&random, end - begin));
    if (bore_is_return(point)) bore_vec3_to(point, xyz + 3 * count++);
  }
  return count;
}

static bore_cloud cloud_of(const kept_scan *scan) {
  return (bore_cloud){.points = bore_points_from_doubles(scan->xyz, scan->count),
                      .viewpoint_kind = BORE_VIEWPOINT_KNOWN};
}

// Gives the error of the guess as in a pose's covariance, and that covariance.
static bool measure(bore_monitor *monitor, const kept_scan *source, const kept_scan *target,
                    bore_pose guess, double error[6], bore_mat6 *covariance) {
  const bore_cloud source_cloud = cloud_of(source), target_cloud = cloud_of(target);
  const bore_register_options options = {.init = &guess, .compute.workspace = monitor->workspace};
  bore_register_result result;
  const bore_status status = bore_register(&source_cloud, &target_cloud, &options, &result);
  if (status != BORE_OK && status != BORE_UNDERDETERMINED) return false;
  bore_pose_motion(guess, result.target_from_source, guess.translation, error);
  *covariance = result.uncertainty.covariance;
  return true;
}

// The rig's motion bends each sweep, and parts the two in time. It is measured from a's last two
// scans, and counts as an error in every direction. So a rig at rest is tested best.
static void compare(bore_monitor *monitor, bore_sensor_pair *pair) {
  const struct bore_scan_history *a = monitor->feeds[pair->a].scans;
  const kept_scan *now = scan_before(a, 0), *before = scan_before(a, 1);
  const kept_scan *other = scan_before(monitor->feeds[pair->b].scans, 0);
  const double interval_s = bore_seconds_between(before->stamp_ns, now->stamp_ns);
  const double apart_s =
      fabs(bore_seconds_between(now->stamp_ns, other->stamp_ns) + pair->offset_s);
  double motion[6], error[6];
  bore_mat6 motion_covariance, covariance;
  if (apart_s > 1.5 * interval_s ||
      !measure(monitor, now, before, bore_pose_identity(), motion, &motion_covariance) ||
      !measure(monitor, other, now, pair->a_from_b, error, &covariance)) {
    return;
  }
  const double intervals = fmax(1, apart_s / interval_s);
  const double turn_rad = intervals * bore_norm(bore_vec3_from(motion + 3));
  const double shift_m = intervals * bore_norm(bore_vec3_from(motion)) +
                         turn_rad * bore_norm(pair->a_from_b.translation);
  bore_mat6_add(&covariance, 1, &motion_covariance);
  for (int i = 0; i < 6; i++) covariance.m[i][i] += pow(i < 3 ? shift_m : turn_rad, 2);

  double *factor = (double *)covariance.m;
  if (!bore_cholesky_factor(6, factor)) return;
  bore_residual_row rows[6] = {0};
  bore_cholesky_forward(6, factor, error);
  for (int term = 0; term < 6; term++) {
    double column[6] = {0};
    column[term] = 1;
    bore_cholesky_forward(6, factor, column);
    for (int i = 0; i < 6; i++) rows[i].by[term] = column[i] / sqrt(REPEATS);
    rows[term].value = error[term] / sqrt(REPEATS);
  }
  for (int i = 0; i < 6; i++) bore_pair_window_add(&pair->window, rows + i);
}

void bore_monitor_add_scan(bore_monitor *monitor, const bore_check_sample *sample) {
  if (!sample->scan.data || sample->scan.count < LEAST_POINTS) {
    monitor->checks[sample->sensor].invalid++;
    return;
  }
  bore_sensor_feed *feed = &monitor->feeds[sample->sensor];
  if (!feed->scans) feed->scans = BORE_NEW_ZEROS(&monitor->arena, struct bore_scan_history, 1);
  struct bore_scan_history *history = feed->scans;
  if (!history) return;
  double some[3 * FINGERPRINT_POINTS];
  const size_t numbers = 3 * pick(sample->scan, FINGERPRINT_POINTS, some);
  const bore_sample_verdict verdict = bore_monitor_screen(monitor, sample, some, numbers);
  if (verdict == BORE_SAMPLE_UNUSABLE) return;
  if (verdict == BORE_SAMPLE_RESUMES) history->count = 0;
  kept_scan *scan = &history->scans[history->count++ % 2];
  scan->stamp_ns = sample->stamp_ns;
  scan->count = pick(sample->scan, KEPT_POINTS, scan->xyz);

  // One try in each block bounds the work, also where the scans do not overlap.
  for (size_t b = sample->sensor + 1; history->count >= 2 && b < monitor->rig.count; b++) {
    if (!monitor->feeds[b].scans || monitor->feeds[b].scans->count == 0) continue;
    bore_sensor_pair *pair = bore_monitor_pair(monitor, sample->kind, sample->sensor, b, &MODEL);
    if (!pair || !pair->is_joined || pair->tried_until_s == monitor->block_end_s) continue;
    pair->tried_until_s = monitor->block_end_s;
    compare(monitor, pair);
  }
}
