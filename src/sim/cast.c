#include "sim/cast.h"

#include "math/mat3.h"

bore_placed_solid bore_place_solid(const bore_solid *solid, bore_pose world_from_sensor) {
  const bore_pose solid_from_sensor =
      bore_pose_compose(bore_pose_inverse(solid->world_from_solid), world_from_sensor);
  return (bore_placed_solid){solid, solid_from_sensor,
                             bore_pose_inverse(solid_from_sensor).translation,
                             bore_norm(solid->half_size_m)};
}

size_t bore_cull_to_fan(const bore_placed_solid *solids, size_t count, bore_fan rays,
                        const bore_placed_solid **kept) {
  const bore_vec3 ahead = bore_unit(rays.forward);
  const bore_vec3 aside = bore_cross(ahead, rays.across);
  size_t kept_count = 0;
  for (const bore_placed_solid *solid = solids; solid < solids + count; solid++) {
    if (fabs(bore_dot(solid->centre_m, aside)) > solid->radius_m) continue;
    if (bore_dot(solid->centre_m, ahead) >= -solid->radius_m) kept[kept_count++] = solid;
  }
  return kept_count;
}

size_t bore_cull_to_cone(const bore_placed_solid *solids, size_t count, bore_vec3 axis,
                         double angle_rad, const bore_placed_solid **kept) {
  size_t kept_count = 0;
  for (const bore_placed_solid *solid = solids; solid < solids + count; solid++) {
    const double reach_m = solid->radius_m + angle_rad * bore_norm(solid->centre_m);
    if (bore_norm(bore_cross(solid->centre_m, axis)) > reach_m) continue;
    if (bore_dot(solid->centre_m, axis) >= -reach_m) kept[kept_count++] = solid;
  }
  return kept_count;
}

bore_hit bore_cast(const bore_placed_solid *const *solids, size_t count, bore_vec3 direction) {
  bore_hit nearest = {NULL, INFINITY};
  for (size_t i = 0; i < count; i++) {
    const bore_pose *solid_from_sensor = &solids[i]->solid_from_sensor;
    const double range_m =
        bore_solid_range(solids[i]->solid, solid_from_sensor->translation,
                         bore_mat3_apply(solid_from_sensor->rotation, direction));
    if (range_m < nearest.range_m) nearest = (bore_hit){solids[i], range_m};
  }
  return nearest;
}
