#include "base/nanoseconds.h"
#include "base/status.h"
#include "frames/stamps.h"
#include "math/mat3.h"

bore_pose bore_pose_between(bore_pose from, bore_pose to, double share) {
  const bore_mat3 turn = bore_mat3_multiply(bore_mat3_transpose(from.rotation), to.rotation);
  const bore_vec3 part = bore_scale(share, bore_rotation_to_vector(turn));
  const bore_vec3 step = bore_subtract(to.translation, from.translation);
  return (bore_pose){bore_mat3_multiply(from.rotation, bore_rotation_from_vector(part)),
                     bore_add(from.translation, bore_scale(share, step))};
}

bore_status bore_trajectory_at(const bore_trajectory *trajectory, int64_t stamp_ns, bore_pose *pose,
                               bore_reason *reason) {
  const int64_t *stamps = trajectory->stamps_ns;
  const size_t count = trajectory->count;
  if (!stamps || count == 0) {
    return bore_fail(reason, BORE_BAD_INPUT, "there are no stamped poses; give each pose its time");
  }
  const size_t next = bore_stamps_up_to(stamps, count, stamp_ns);
  if (next > 0 && stamps[next - 1] == stamp_ns) {
    *pose = trajectory->poses[next - 1];
    return BORE_OK;
  }
  if (next == 0 || next == count) {
    return bore_fail(reason, BORE_UNDERDETERMINED,
                     "the stamp lies %.6g s %s pose, and poses are not extrapolated; check that "
                     "both are on one clock",
                     fabs(bore_seconds_between(stamps[next ? count - 1 : 0], stamp_ns)),
                     next ? "after the last" : "before the first");
  }
  const double step_ns = bore_ns_between(stamps[next - 1], stamps[next]);
  const double gap_ns =
      (double)(trajectory->max_gap_ns ? trajectory->max_gap_ns : bore_usual_gap_ns(stamps, count));
  if (step_ns > gap_ns) {
    return bore_fail(reason, BORE_UNDERDETERMINED,
                     "the stamp lies in a gap of %.6g s between poses, and only %.6g s are "
                     "bridged; leave it out, or allow a longer gap",
                     step_ns / 1e9, gap_ns / 1e9);
  }
  const double share = bore_ns_between(stamps[next - 1], stamp_ns) / step_ns;
  *pose = bore_pose_between(trajectory->poses[next - 1], trajectory->poses[next], share);
  return BORE_OK;
}

double bore_trajectory_length_m(const bore_trajectory *trajectory) {
  const bore_pose *poses = trajectory->poses;
  double length_m = 0;
  for (size_t i = 1; i < trajectory->count; i++) {
    const double step_m = bore_distance(poses[i - 1].translation, poses[i].translation);
    if (isfinite(step_m)) length_m += step_m;
  }
  return length_m;
}
