#include "armor/single.h"

#include "armor/frame.h"
#include "armor/slack.h"
#include "math/mat6.h"

static const struct {
  double slant_rad;        // Of a plate from its nominal attitude: its mounting, and the ground.
  double blind_slant_rad;  // The same if the camera is only taken to be level.
  double free_slant_rad;   // IPPE takes no tilt for granted.
  double stretch;
} prior = {
    .slant_rad = 1 * BORE_DEGREE,
    .blind_slant_rad = 5 * BORE_DEGREE,
    .free_slant_rad = 0.5,
    .stretch = 0.01,
};

// The gimbal's error swings the plate about the camera.
static void allow_for_gimbal(const bore_sighting *sighting, bore_pose pose, bore_mat6 *covariance) {
  const bore_vec3 lever = bore_subtract(pose.translation, sighting->world_from_camera.translation);
  for (int i = 0; i < 3; i++) {
    const bore_vec3 axis = bore_mat3_row(bore_mat3_identity(), i);
    double motion[6];
    bore_vec3_to(bore_cross(axis, lever), motion);
    bore_vec3_to(axis, motion + 3);
    bore_mat6_add_outer(covariance, BORE_ATTITUDE_SIGMA_RAD * BORE_ATTITUDE_SIGMA_RAD, motion);
  }
}

static void estimate_from(const bore_moment *moment, size_t index, bore_pose pose,
                          const bore_pose *rival, double slant_rad) {
  const bore_sighting *sighting = &moment->sightings[index];
  bore_plate_estimate *estimate = moment->estimates[index];
  bore_sighting_residuals(sighting, pose, estimate->residuals_px);
  // The mean square error is the best fit's covariance, and the pose's distance from that fit.
  const bore_slack_fit best = bore_fit_with_slack(
      sighting, pose, (bore_slack){moment->variance_px2, slant_rad, prior.stretch});
  bore_mat6 covariance = best.covariance;
  bore_mat6_add_outer(&covariance, 1, best.motion);
  if (moment->knows_gravity) allow_for_gimbal(sighting, pose, &covariance);
  if (rival) {
    // A plate that hangs askew favours one of the two, so the costs count for half.
    const double cost_px2 = bore_corners_cost(estimate->residuals_px);
    const double excess = (bore_sighting_cost(sighting, *rival) - cost_px2) / moment->variance_px2;
    double motion[6];
    bore_pose_motion(pose, *rival, pose.translation, motion);
    bore_mat6_add_outer(&covariance, 1 / (1 + exp(excess / 4)), motion);
  }
  estimate->plate = bore_plate_from(pose, &covariance);
  estimate->frames_seen = 1;
}

void bore_estimate_upright(const bore_moment *moment, size_t index, bore_pose world_from_plate,
                           const bore_pose *rival) {
  estimate_from(moment, index, world_from_plate, rival,
                moment->knows_gravity ? prior.slant_rad : prior.blind_slant_rad);
}

void bore_estimate_by_ippe(const bore_moment *moment) {
  for (size_t i = 0; i < moment->count; i++) {
    bore_pose poses[2];
    if (bore_sighting_ippe(&moment->sightings[i], poses)) {
      estimate_from(moment, i, poses[0], &poses[1], prior.free_slant_rad);
    } else {
      moment->estimates[i]->skipped = BORE_NO_PLATE_FITS;
    }
  }
}

void bore_estimate_by_frame(const bore_moment *moment) {
  for (size_t i = 0; i < moment->count; i++) {
    const bore_sighting *sighting = &moment->sightings[i];
    bore_frame_fit fit;
    if (bore_fit_frame(sighting, moment->arena, &fit)) {
      const bore_pose mirror = bore_upright_pose(sighting, fit.mirror);
      bore_estimate_upright(moment, i, bore_upright_pose(sighting, fit.plate),
                            isfinite(fit.mirror_cost_px2) ? &mirror : NULL);
    } else {
      moment->estimates[i]->skipped = BORE_NO_PLATE_FITS;
    }
  }
}
