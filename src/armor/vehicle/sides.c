#include "armor/vehicle/sides.h"

static const struct {
  double telling_turn_rad;
  double view_share;           // Of the angle of view, that is in doubt.
  double share_by_stretch;     // Bars that seem off may be further off, and then fix no yaw.
  double least_shear_per_rad;  // A plate that shears less faces the line of sight, and says little.
  double unsheared_rad;        // The doubt then.
  double memory;               // In sightings.
} rules = {
    .telling_turn_rad = 0.7,
    .view_share = 0.08,
    .share_by_stretch = 3.5,
    .least_shear_per_rad = 0.08,
    .unsheared_rad = 0.1,
    .memory = 50,
};

// The cosine of the angle between two directions, as they look along a line of sight.
static double shear(bore_vec3 sight, bore_vec3 left, bore_vec3 up) {
  return bore_dot(bore_unit(bore_cross(sight, left)), bore_unit(bore_cross(sight, up)));
}

static double seen_shear(const bore_sighting *sighting) {
  const bore_corner_ray *corners = sighting->corners;
  const bore_vec3 rising = bore_subtract(corners[1].ray, corners[3].ray);
  const bore_vec3 falling = bore_subtract(corners[0].ray, corners[2].ray);
  return shear(sighting->direction, bore_add(rising, falling), bore_subtract(rising, falling));
}

static double expected_shear(const bore_sighting *sighting, double yaw_rad) {
  const bore_mat3 attitude = bore_plate_attitude(yaw_rad, sighting->shape->tilt_rad);
  return shear(sighting->direction, bore_mat3_column(attitude, 1), bore_mat3_column(attitude, 2));
}

// A tilted plate that is turned looks narrower, and sheared. Only the first depends on the bars'
// length. If the two disagree, that length is wrong or the ground slopes, and nothing tells which.
// A plate whose tilt faces the line of sight has no shear, and its width says little of a small
// turn.
static double doubt_by_shear(bore_sides *sides, const bore_sighting *sighting, double yaw_rad) {
  const double step_rad = 0.01, expected = expected_shear(sighting, yaw_rad);
  const double per_rad = (expected_shear(sighting, yaw_rad + step_rad) - expected) / step_rad;
  const double excess = seen_shear(sighting) - expected;
  sides->shear_excess += (excess - sides->shear_excess) / fmin(sides->sightings, rules.memory);
  const double least = rules.least_shear_per_rad * rules.least_shear_per_rad;
  const double turn_rad = sides->shear_excess * per_rad / (per_rad * per_rad + least);
  const double unsheared = least / (per_rad * per_rad + least);
  return hypot(turn_rad, unsheared * unsheared * rules.unsheared_rad);
}

void bore_sides_learn(bore_sides *sides, const bore_sighting *sighting, double yaw_rad,
                      double stretch, bool knows_gravity) {
  const double view_rad = remainder(yaw_rad - bore_azimuth(sighting->direction), 2 * M_PI);
  if (sides->sightings++ == 0) sides->least_view_rad = sides->most_view_rad = view_rad;
  sides->least_view_rad = fmin(sides->least_view_rad, view_rad);
  sides->most_view_rad = fmax(sides->most_view_rad, view_rad);
  const double shown = (sides->most_view_rad - sides->least_view_rad) / rules.telling_turn_rad;
  sides->least_yaw_sigma_rad = 0;
  if (shown >= 1) return;
  const double share = hypot(rules.view_share, rules.share_by_stretch * stretch);
  const double by_view_rad = share * fabs(sin(view_rad) * cos(view_rad));
  const double by_shear_rad = knows_gravity ? doubt_by_shear(sides, sighting, yaw_rad) : 0;
  sides->least_yaw_sigma_rad = (1 - shown * shown) * hypot(by_view_rad, by_shear_rad);
}
