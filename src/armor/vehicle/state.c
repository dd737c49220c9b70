#include "armor/vehicle/state.h"

#include <string.h>

// Deviations before anything is seen.
static const struct {
  double speed_m_s, climb_m_s, yaw_rate_rad_s;
  double radius_m, shared_radius_m, own_radius_m, known_radius_m, height_step_m;
  double tilt_deg, roll_deg, lean_deg, blind_lean_deg, stretch;
} prior = {
    .speed_m_s = 1.0,
    .climb_m_s = 0.1,
    .yaw_rate_rad_s = 8,
    .radius_m = 0.24,  // The mean.
    .shared_radius_m = 0.03,
    .own_radius_m = 0.025,
    .known_radius_m = 0.002,
    .height_step_m = 0.04,
    .tilt_deg = 1.0,
    .roll_deg = 0.5,
    .lean_deg = 1.8,
    .blind_lean_deg = 10,  // Without an attitude, the camera's own slant shows as lean.
    .stretch = 0.035,
};

static void set_sigma(bore_gaussian *state, size_t first, size_t count, double sigma) {
  for (size_t i = first; i < first + count; i++) state->covariance[i][i] = sigma * sigma;
}

static void start_radii(const bore_plate_shape *shape, bore_gaussian *state) {
  const bool is_known = shape->radius_m > 0;
  const double shared_m = is_known ? 0 : prior.shared_radius_m;
  set_sigma(state, BORE_STATE_RADII, 2, is_known ? prior.known_radius_m : prior.own_radius_m);
  for (size_t i = BORE_STATE_RADII; i < BORE_STATE_RADII + 2; i++) {
    state->mean[i] = is_known ? shape->radius_m : prior.radius_m;
    state->covariance[i][BORE_STATE_RADII] += shared_m * shared_m;
    state->covariance[i][BORE_STATE_RADII + 1] += shared_m * shared_m;
  }
}

void bore_state_start(const bore_sighting *sighting, bore_upright plate, bool knows_gravity,
                      bore_gaussian *state) {
  memset(state, 0, sizeof *state);
  state->size = BORE_STATE_SIZE;
  start_radii(sighting->shape, state);
  bore_vec3_to(bore_upright_pose(sighting, plate).translation, &state->mean[BORE_STATE_POSITION]);
  state->mean[BORE_STATE_YAW] = plate.yaw_rad;

  set_sigma(state, BORE_STATE_POSITION, 3, 0.3 * bore_norm(plate.from_camera_m));
  set_sigma(state, BORE_STATE_YAW, 1, 0.5);
  set_sigma(state, BORE_STATE_RATES, 2, prior.speed_m_s);
  set_sigma(state, BORE_STATE_RATES + 2, 1, prior.climb_m_s);
  set_sigma(state, BORE_STATE_RATES + BORE_STATE_YAW, 1, prior.yaw_rate_rad_s);
  set_sigma(state, BORE_STATE_HEIGHT_STEP, 1, prior.height_step_m);
  set_sigma(state, BORE_STATE_TILTS, BORE_MOST_PLATES, prior.tilt_deg * BORE_DEGREE);
  set_sigma(state, BORE_STATE_ROLLS, BORE_MOST_PLATES, prior.roll_deg * BORE_DEGREE);
  const double lean_deg = knows_gravity ? prior.lean_deg : prior.blind_lean_deg;
  set_sigma(state, BORE_STATE_LEAN, 2, lean_deg * BORE_DEGREE);
  set_sigma(state, BORE_STATE_ATTITUDE, 3, BORE_ATTITUDE_SIGMA_RAD);
  set_sigma(state, BORE_STATE_LAG, 1, BORE_FILTERED_LAG_S);
  set_sigma(state, BORE_STATE_BLOOM, 1, BORE_BLOOM_SIGMA_PX);
  set_sigma(state, BORE_STATE_STRETCH, 1, prior.stretch);
}

bore_chassis bore_state_chassis(const double *state) {
  const bore_mat3 world_from_ground = bore_mat3_multiply(
      bore_turn_about(0, state[BORE_STATE_LEAN]), bore_turn_about(1, state[BORE_STATE_LEAN + 1]));
  const bore_mat3 world_from_body =
      bore_mat3_multiply(world_from_ground, bore_turn_about(2, state[BORE_STATE_YAW]));
  return (bore_chassis){world_from_body, bore_mat3_column(world_from_ground, 1),
                        bore_scale(-state[BORE_STATE_RADII], bore_mat3_column(world_from_body, 0))};
}

// The slopes of the three states that turn the whole vehicle, for a point at the end of this arm.
static void swing(const bore_chassis *chassis, bore_vec3 arm, bore_plate_slope slopes[3]) {
  const size_t states[3] = {BORE_STATE_YAW, BORE_STATE_LEAN, BORE_STATE_LEAN + 1};
  const bore_vec3 axes[3] = {
      bore_mat3_column(chassis->world_from_body, 2), {1, 0, 0}, chassis->lean_axis};
  for (size_t i = 0; i < 3; i++) {
    slopes[i] = (bore_plate_slope){states[i], bore_cross(axes[i], arm), axes[i]};
  }
}

void bore_spoke_slopes(const bore_chassis *chassis, bore_plate_slope slopes[BORE_SPOKE_SLOPES]) {
  swing(chassis, chassis->spoke_m, slopes);
  const bore_vec3 inward = bore_mat3_column(chassis->world_from_body, 0);
  slopes[3] = (bore_plate_slope){BORE_STATE_RADII, .shift = bore_scale(-1, inward)};
}

// Its x is the plate's inward direction, and its z the vehicle's axis.
static bore_mat3 world_from_side(const bore_chassis *chassis, const bore_plate_shape *shape,
                                 size_t plate) {
  if (plate == 0) return chassis->world_from_body;
  const double angle_rad = 2 * M_PI * (double)plate / (double)shape->count;
  return bore_mat3_multiply(chassis->world_from_body, bore_turn_about(2, angle_rad));
}

// From plate 0 to the plate on this side.
static bore_vec3 chord(const double *state, const bore_chassis *chassis, bore_mat3 side,
                       size_t level) {
  const bore_vec3 from_centre = {-state[BORE_STATE_RADII + level], 0,
                                 (double)level * state[BORE_STATE_HEIGHT_STEP]};
  return bore_subtract(bore_mat3_apply(side, from_centre), chassis->spoke_m);
}

bore_vec3 bore_state_plate_position(const double *state, const bore_chassis *chassis,
                                    const bore_plate_shape *shape, size_t plate) {
  const bore_mat3 side = world_from_side(chassis, shape, plate);
  return bore_add(bore_vec3_from(state),
                  chord(state, chassis, side, bore_plate_level(shape, plate)));
}

void bore_state_place(const double *state, const bore_plate_shape *shape, size_t plate,
                      bore_placed_plate *placed) {
  const size_t level = bore_plate_level(shape, plate);
  const bore_chassis chassis = bore_state_chassis(state);
  const bore_mat3 side = world_from_side(&chassis, shape, plate);
  const bore_mat3 side_from_plate =
      bore_mat3_multiply(bore_turn_about(1, shape->tilt_rad + state[BORE_STATE_TILTS + plate]),
                         bore_turn_about(0, state[BORE_STATE_ROLLS + plate]));
  const bore_mat3 attitude = bore_mat3_multiply(side, side_from_plate);
  const bore_vec3 arm = chord(state, &chassis, side, level);
  *placed = (bore_placed_plate){
      {attitude, bore_add(bore_vec3_from(state), arm)},
      {
          {BORE_STATE_POSITION, .shift = {1, 0, 0}},
          {BORE_STATE_POSITION + 1, .shift = {0, 1, 0}},
          {BORE_STATE_POSITION + 2, .shift = {0, 0, 1}},
          {BORE_STATE_RADII, .shift = bore_mat3_column(chassis.world_from_body, 0)},
          {BORE_STATE_RADII + level, .shift = bore_scale(-1, bore_mat3_column(side, 0))},
          {BORE_STATE_HEIGHT_STEP, .shift = bore_scale((double)level, bore_mat3_column(side, 2))},
          {BORE_STATE_TILTS + plate, .turn = bore_mat3_column(side, 1)},
          {BORE_STATE_ROLLS + plate, .turn = bore_mat3_column(attitude, 0)},
      }};
  swing(&chassis, arm, &placed->slopes[BORE_PLATE_SLOPES - 3]);
}
