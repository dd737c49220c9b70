#include "armor/vehicle/measurement.h"

#include <string.h>

typedef struct {
  bore_vec3 half_bar;  // From the middle of its light bar, at the nominal length.
  bore_vec3 arm;       // From the middle of the plate.
  bore_vec3 point;     // From the camera.
  bore_corner_row rows[2];
  double outward[2];  // The unit vector along half_bar, in the image.
} corner_view;

// The turn from the attitude that was given to the true one.
static bore_vec3 attitude_error(const bore_sighting *sighting, const double *state) {
  return bore_add(bore_vec3_from(&state[BORE_STATE_ATTITUDE]),
                  bore_scale(state[BORE_STATE_LAG], sighting->turn_rad_s));
}

// The bar's direction comes from the state. That of the detection would share the corners' noise,
// and so feign knowledge of the glare.
static corner_view view_corner(const bore_sighting *sighting, const double *state,
                               const bore_pose *world_from_plate, size_t corner) {
  const bore_vec3 nominal = bore_plate_corner(sighting->shape, corner);
  const bore_vec3 middle =
      bore_subtract(world_from_plate->translation, sighting->world_from_camera.translation);
  corner_view view;
  view.half_bar = bore_scale(nominal.z, bore_mat3_column(world_from_plate->rotation, 2));
  view.arm = bore_add(bore_scale(nominal.y, bore_mat3_column(world_from_plate->rotation, 1)),
                      bore_scale(1 + state[BORE_STATE_STRETCH], view.half_bar));
  view.point = bore_add(middle, view.arm);
  const bore_vec3 swing = bore_cross(attitude_error(sighting, state), view.point);
  for (size_t axis = 0; axis < 2; axis++) {
    view.rows[axis] =
        bore_corner_linearize(&sighting->corners[corner], axis, bore_subtract(view.point, swing));
    view.outward[axis] = bore_dot(view.rows[axis].slope, view.half_bar);
  }
  const double length = sqrt(view.outward[0] * view.outward[0] + view.outward[1] * view.outward[1]);
  for (size_t axis = 0; axis < 2; axis++) {
    view.outward[axis] /= length;
    view.rows[axis].error_px += state[BORE_STATE_BLOOM] * view.outward[axis];
  }
  return view;
}

void bore_measure_plate(const bore_sighting *sighting, size_t plate,
                        bore_measurement *measurement) {
  const double *state = measurement->at;
  const bore_vec3 error_rad = attitude_error(sighting, state);
  bore_placed_plate placed;
  bore_state_place(state, sighting->shape, plate, &placed);
  measurement->rows = BORE_CORNER_ROWS;
  memset(measurement->jacobian, 0, sizeof measurement->jacobian);
  for (size_t corner = 0; corner < 4; corner++) {
    const corner_view view = view_corner(sighting, state, &placed.world_from_plate, corner);
    for (size_t axis = 0; axis < 2; axis++) {
      const size_t r = 2 * corner + axis;
      const bore_vec3 by_point = view.rows[axis].slope;
      const bore_vec3 by_shift = bore_subtract(by_point, bore_cross(by_point, error_rad));
      const bore_vec3 by_turn = bore_cross(view.arm, by_shift);
      double *slopes = measurement->jacobian[r];
      for (size_t s = 0; s < BORE_PLATE_SLOPES; s++) {
        const bore_plate_slope *slope = &placed.slopes[s];
        slopes[slope->state] += bore_dot(by_shift, slope->shift) + bore_dot(by_turn, slope->turn);
      }
      const bore_vec3 by_attitude = bore_cross(by_point, view.point);
      bore_vec3_to(by_attitude, &slopes[BORE_STATE_ATTITUDE]);
      slopes[BORE_STATE_LAG] = bore_dot(by_attitude, sighting->turn_rad_s);
      slopes[BORE_STATE_BLOOM] = view.outward[axis];
      slopes[BORE_STATE_STRETCH] = bore_dot(by_shift, view.half_bar);
      measurement->residual[r] = view.rows[axis].error_px;
    }
  }
}

void bore_measure_residuals(const bore_sighting *sighting, const double *state,
                            bore_pose world_from_plate, bore_vec2 residuals_px[4]) {
  for (size_t corner = 0; corner < 4; corner++) {
    const corner_view view = view_corner(sighting, state, &world_from_plate, corner);
    residuals_px[sighting->given[corner]] =
        (bore_vec2){view.rows[0].error_px, view.rows[1].error_px};
  }
}
