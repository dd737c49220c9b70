#include "support/scans.h"

bore_scan_pair make_scans(bore_scene_kind scene, bore_scanner_kind scanner, size_t rays,
                          uint64_t seed) {
  bore_scan_pair pair;
  assert_int_equal(bore_sim_scan_pair((bore_scene){scene, seed},
                                      (bore_scanner){scanner, rays, 0.01}, seed, &pair),
                   BORE_OK);
  return pair;
}

bore_scan_pair make_room(size_t rays, uint64_t seed) {
  return make_scans(BORE_SCENE_ROOM, BORE_SCANNER_LIDAR, rays, seed);
}

bore_vec3 *points_of(const bore_cloud *cloud) {
  return (bore_vec3 *)cloud->points.data;
}

void move_cloud(const bore_cloud *cloud, bore_pose moved_from_cloud) {
  bore_vec3 *points = points_of(cloud);
  for (size_t i = 0; i < cloud->points.count; i++)
    points[i] = bore_transform(&moved_from_cloud, points[i]);
}

bore_pose disturbed(bore_random *random, bore_pose pose, double metres, double radians) {
  double motion[6];
  bore_vec3_to(bore_scale(metres, bore_unit(random_vec3(random, 1))), motion);
  bore_vec3_to(bore_scale(radians, bore_unit(random_vec3(random, 1))), motion + 3);
  return bore_pose_moved(pose, motion, pose.translation);
}

bore_register_result register_expecting(const bore_scan_pair *pair,
                                        const bore_register_options *options, bore_status status) {
  bore_register_result result;
  const bore_status actual = bore_register(&pair->source, &pair->target, options, &result);
  if (actual != status) {
    fail_msg("%s, not %s: %s\n", bore_status_name(actual), bore_status_name(status),
             result.reason.text);
  }
  assert_int_equal(status == BORE_OK, result.reason.text[0] == '\0');
  assert_near(bore_mat3_determinant(result.target_from_source.rotation), 1, 1e-9);
  assert_true(bore_is_finite(result.target_from_source.translation));
  if (status == BORE_OK) assert_int_equal(result.uncertainty.unobservable_count, 0);
  return result;
}
