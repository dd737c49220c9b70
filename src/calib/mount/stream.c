#include "calib/mount/stream.h"

#include "base/nanoseconds.h"
#include "calib/mount/start.h"
#include "frames/stamps.h"
#include "math/quantile.h"

bool bore_pose_is_usable(const bore_pose *pose) {
  const double size = bore_mat3_dot(pose->rotation, pose->rotation);
  return isfinite(size) && bore_is_finite(pose->translation);
}

// Motion adds up over two steps, and jitter does not.
bool bore_poses_move(const bore_pose *before, const bore_pose *now, const bore_pose *after) {
  const double least_ratio = 1.5;
  const double step_m = fmax(bore_distance(before->translation, now->translation),
                             bore_distance(now->translation, after->translation));
  const double step_rad = fmax(bore_chord_between(&before->rotation, &now->rotation),
                               bore_chord_between(&now->rotation, &after->rotation));
  return bore_distance(before->translation, after->translation) > least_ratio * step_m ||
         bore_chord_between(&before->rotation, &after->rotation) > least_ratio * step_rad;
}

// Lagrange's weight of one of four rows, at time 0.
static double weight_of(const double times_s[4], int row) {
  double weight = 1;
  for (int i = 0; i < 4; i++) {
    if (i != row) weight *= times_s[i] / (times_s[i] - times_s[row]);
  }
  return weight;
}

void bore_stream_bend(const bore_trajectory *side, int64_t stamp_ns, bore_pose *pose) {
  const size_t next = bore_stamps_up_to(side->stamps_ns, side->count, stamp_ns);
  if (next < 2 || next + 2 > side->count) return;
  const bore_pose *rows = side->poses + next - 2;
  double times_s[4];
  for (size_t i = 0; i < 4; i++) {
    if (!bore_pose_is_usable(&rows[i])) return;
    times_s[i] = bore_seconds_between(stamp_ns, side->stamps_ns[next - 2 + i]);
  }
  // Rows that are stamped close together would magnify their noise.
  const double outer_s = fmin(times_s[1] - times_s[0], times_s[3] - times_s[2]);
  if (!(outer_s > 0.6 * (times_s[2] - times_s[1]))) return;
  if (!bore_poses_move(rows, rows + 1, rows + 2)) return;
  if (!bore_poses_move(rows + 1, rows + 2, rows + 3)) return;

  double bend[6] = {0};
  for (int i = 0; i < 4; i++) {
    const double weight = weight_of(times_s, i);
    double to_row[6];
    bore_pose_motion(*pose, rows[i], pose->translation, to_row);
    for (int k = 0; k < 6; k++) bend[k] += weight * to_row[k];
  }
  *pose = bore_pose_moved(*pose, bend, pose->translation);
}

enum { SIZES = 4 };

// Writes how far rows lie from the straight line between the poses around them: the usual and a
// large value, in position and in rotation. False if too few rows have such poses.
static bool measure_bends(const bore_trajectory *side, int64_t reach_ns, double sizes[SIZES]) {
  const double reach_s = 1e-9 * (double)reach_ns, large_share = 0.9;
  double bends_m[BORE_MOUNT_SAMPLE], bends_rad[BORE_MOUNT_SAMPLE];
  size_t count = 0;
  for (size_t i = 0; i < BORE_MOUNT_SAMPLE; i++) {
    const size_t row = i * side->count / BORE_MOUNT_SAMPLE;
    const int64_t stamp_ns = side->stamps_ns[row];
    bore_pose before, after;
    if (bore_trajectory_at(side, bore_stamp_after(stamp_ns, -reach_s), &before, NULL) != BORE_OK ||
        bore_trajectory_at(side, bore_stamp_after(stamp_ns, reach_s), &after, NULL) != BORE_OK) {
      continue;
    }
    const bore_pose straight = bore_pose_between(before, after, 0.5);
    bends_m[count] = bore_distance(side->poses[row].translation, straight.translation);
    bends_rad[count] = bore_chord_between(&side->poses[row].rotation, &straight.rotation);
    count += isfinite(bends_m[count] + bends_rad[count]);
  }
  if (2 * count < BORE_MOUNT_SAMPLE) return false;
  sizes[0] = bore_quantile(bends_m, count, 0.5);
  sizes[1] = bore_quantile(bends_rad, count, 0.5);
  sizes[2] = bore_quantile(bends_m, count, large_share);
  sizes[3] = bore_quantile(bends_rad, count, large_share);
  return true;
}

// A rate from two intervals away shares no noise with the pose between, which would otherwise draw
// the offset to where interpolation averages the most. Noise in the rate passes for knowledge of
// the offset, so the reach doubles for as long as the path is straighter than its noise.
int64_t bore_stream_reach_ns(const bore_trajectory *side) {
  const int64_t longest_ns = 300000000;
  const double most_growth = 2;  // A curve's bend grows fourfold, and that of noise not at all.
  const double interval_ns = (double)bore_usual_interval_ns(side->stamps_ns, side->count);
  int64_t reach_ns = llround(fmin(fmax(2 * interval_ns, 3e7), 1e12));
  double first[SIZES], wider[SIZES];
  if (!measure_bends(side, reach_ns, first)) return reach_ns;
  for (; 2 * reach_ns <= longest_ns && measure_bends(side, 2 * reach_ns, wider); reach_ns *= 2) {
    for (int i = 0; i < SIZES; i++) {
      if (wider[i] > most_growth * first[i]) return reach_ns;
    }
  }
  return reach_ns;
}
