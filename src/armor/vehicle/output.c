#include "armor/vehicle/output.h"

bore_plate bore_output_plate(const bore_gaussian *state, const bore_plate_shape *shape,
                             size_t plate) {
  bore_placed_plate placed;
  bore_state_place(state->mean, shape, plate, &placed);
  double motions[BORE_PLATE_SLOPES][6];
  for (size_t s = 0; s < BORE_PLATE_SLOPES; s++) {
    bore_vec3_to(placed.slopes[s].shift, motions[s]);
    bore_vec3_to(placed.slopes[s].turn, motions[s] + 3);
  }
  bore_mat6 covariance = {{{0}}};
  for (size_t s = 0; s < BORE_PLATE_SLOPES; s++) {
    const double *row = state->covariance[placed.slopes[s].state];
    double cross[6] = {0};
    for (size_t t = 0; t < BORE_PLATE_SLOPES; t++) {
      for (size_t i = 0; i < 6; i++) cross[i] += row[placed.slopes[t].state] * motions[t][i];
    }
    for (size_t i = 0; i < 6; i++) {
      for (size_t j = 0; j < 6; j++) covariance.m[i][j] += motions[s][i] * cross[j];
    }
  }
  return bore_plate_from(placed.world_from_plate, &covariance);
}

// Of any state with one of the vehicle's values. The first three are plate 0's less the spoke.
static double with_value(const double *covariances, const bore_plate_slope *spoke, size_t index) {
  double sum = covariances[index];
  for (size_t s = 0; index < 3 && s < BORE_SPOKE_SLOPES; s++) {
    double shift[3];
    bore_vec3_to(spoke[s].shift, shift);
    sum -= shift[index] * covariances[spoke[s].state];
  }
  return sum;
}

static void write_covariance(const bore_gaussian *state, const bore_chassis *chassis,
                             size_t odd_level, bore_vehicle *vehicle) {
  const size_t states[BORE_VEHICLE_VALUES] = {
      0, 1, 2, 3, 4, 5, 6, 7, BORE_STATE_RADII, BORE_STATE_RADII + odd_level};
  bore_plate_slope spoke[BORE_SPOKE_SLOPES];
  bore_spoke_slopes(chassis, spoke);
  for (size_t i = 0; i < BORE_VEHICLE_VALUES; i++) {
    double row[BORE_STATE_SIZE];  // Only what is read below is written.
    for (size_t j = 0; j <= i; j++)
      row[states[j]] = with_value(state->covariance[states[j]], spoke, states[i]);
    for (size_t s = 0; s < BORE_SPOKE_SLOPES; s++)
      row[spoke[s].state] = with_value(state->covariance[spoke[s].state], spoke, states[i]);
    for (size_t j = 0; j <= i; j++) {
      vehicle->covariance[i][j] = vehicle->covariance[j][i] = with_value(row, spoke, states[j]);
    }
  }
}

void bore_output_vehicle(const bore_gaussian *state, const bore_plate_shape *shape,
                         bore_vehicle *vehicle) {
  const double *mean = state->mean;
  const size_t odd_level = bore_plate_level(shape, 1);
  const bore_chassis chassis = bore_state_chassis(mean);
  vehicle->centre_m = bore_subtract(bore_vec3_from(&mean[BORE_STATE_POSITION]), chassis.spoke_m);
  vehicle->yaw_rad = remainder(mean[BORE_STATE_YAW], 2 * M_PI);
  vehicle->velocity_m_s = bore_vec3_from(&mean[BORE_STATE_RATES]);
  vehicle->yaw_rate_rad_s = mean[BORE_STATE_RATES + BORE_STATE_YAW];
  vehicle->radii_m[0] = mean[BORE_STATE_RADII];
  vehicle->radii_m[1] = mean[BORE_STATE_RADII + odd_level];
  vehicle->height_step_m = mean[BORE_STATE_HEIGHT_STEP];
  vehicle->bar_length_m = shape->height_m * (1 + mean[BORE_STATE_STRETCH]);
  for (size_t p = 0; p < BORE_MOST_PLATES; p++) {
    vehicle->plates_m[p] = (bore_vec3){NAN, NAN, NAN};
    if (p < shape->count)
      vehicle->plates_m[p] = bore_state_plate_position(mean, &chassis, shape, p);
  }
  write_covariance(state, &chassis, odd_level, vehicle);
}
