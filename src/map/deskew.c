#include <boresight/map.h>

#include "base/status.h"
#include "cloud/points.h"
#include "math/pose.h"

bore_status bore_deskew(const bore_timed_scan *scan, const bore_trajectory *world_from_body,
                        bore_pose body_from_sensor, bore_vec3 *points, bore_reason *reason) {
  bore_status status = bore_check_points(&scan->points, "the scan", reason);
  if (status != BORE_OK) return status;
  if (!scan->times_s) return bore_fail(reason, BORE_BAD_INPUT, "give a time for each point");
  bore_trajectory path = *world_from_body;
  if (path.stamps_ns && !path.max_gap_ns) {
    path.max_gap_ns = bore_usual_gap_ns(path.stamps_ns, path.count);
  }
  bore_pose body;
  status = bore_trajectory_at(&path, scan->stamp_ns, &body, reason);
  if (status != BORE_OK) return status;
  const bore_pose sensor_from_world = bore_pose_inverse(bore_pose_compose(body, body_from_sensor));

  double posed_s = NAN;  // A column of points shares its time, and so its pose.
  bool has_pose = false;
  bore_pose stamped_from_then = bore_pose_identity();
  for (size_t i = 0; i < scan->points.count; i++) {
    if (scan->times_s[i] != posed_s) {
      posed_s = scan->times_s[i];
      int64_t then_ns;
      has_pose = fabs(posed_s) < 1e9 &&
                 !__builtin_add_overflow(scan->stamp_ns, llround(1e9 * posed_s), &then_ns) &&
                 bore_trajectory_at(&path, then_ns, &body, NULL) == BORE_OK;
      stamped_from_then =
          bore_pose_compose(sensor_from_world, bore_pose_compose(body, body_from_sensor));
    }
    const bore_vec3 point = bore_point_at(&scan->points, i);
    points[i] = has_pose && bore_is_return(point) ? bore_transform(&stamped_from_then, point)
                                                  : (bore_vec3){NAN, NAN, NAN};
  }
  return BORE_OK;
}
