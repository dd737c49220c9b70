#include "armor/vehicle/track.h"

#include <string.h>

enum { ALIASED_FRAMES = 5 };  // Before these, a yaw rate may be anything.

static const double top_speed_m_s = 5, reach_m = 0.3;
static const double same_centre_m = 0.15, same_yaw_rad = 0.15;

static const bore_gaussian *blended(bore_vehicle_track *track) {
  if (!track->is_blended) bore_mixture_blend(track->mixture);
  track->is_blended = true;
  return &track->mixture->blend;
}

// The floor is no knowledge, and so stays out of the filter.
static const bore_gaussian *with_floor(const bore_vehicle_track *track, bore_gaussian *state) {
  const double least_rad = track->sides.least_yaw_sigma_rad;
  bore_gaussian_widen(state, BORE_STATE_YAW, least_rad * least_rad);
  return state;
}

const bore_gaussian *bore_vehicle_now(bore_vehicle_track *track, bore_gaussian *scratch) {
  const bore_gaussian *state = blended(track);
  if (track->sides.least_yaw_sigma_rad == 0) return state;
  bore_gaussian_copy(scratch, state);
  return with_floor(track, scratch);
}

const bore_gaussian *bore_vehicle_ahead(const bore_vehicle_track *track, double ahead_s,
                                        bore_mixture *future) {
  // Each model holds. A switch to standing still is a dead stop, which would swamp the variance.
  for (bore_motion_model m = 0; m < BORE_MOTIONS; m++) {
    bore_gaussian_copy(&future->models[m], &track->mixture->models[m]);
    future->weights[m] = track->mixture->weights[m];
    bore_motion_predict(m, track->type, (bore_interval){.elapsed_s = ahead_s}, &future->models[m]);
  }
  bore_mixture_blend(future);
  return with_floor(track, &future->blend);
}

static void advance(bore_vehicle_track *track, int64_t stamp_ns, bore_vec3 shake_rad2_s) {
  if (track->stamp_ns == stamp_ns) return;
  const bore_gaussian *last = blended(track);
  if (track->frames_seen > 1) {
    bore_jitter_learn(&track->jitter, last->mean[BORE_STATE_JITTER],
                      last->covariance[BORE_STATE_JITTER][BORE_STATE_JITTER]);
  }
  const bore_interval interval = {bore_seconds_between(track->stamp_ns, stamp_ns),
                                  track->jitter.variance_s2, shake_rad2_s};
  track->frame_s = fmin(track->frame_s, interval.elapsed_s);
  bore_mixture_predict(track->mixture, track->type, interval);
  track->stamp_ns = stamp_ns;
  track->is_blended = false;
  for (bore_plate_record *plate = track->plates; plate < track->plates + BORE_MOST_PLATES;
       plate++) {
    *plate = (bore_plate_record){.is_known = plate->is_known, .was_refused = plate->is_refused};
  }
}

// How far a point lies from the line of sight.
static double miss_m(const bore_sighting *sighting, bore_vec3 point) {
  const bore_vec3 from_camera = bore_subtract(point, sighting->world_from_camera.translation);
  return bore_distance(from_camera, bore_scale(bore_norm(from_camera), sighting->direction));
}

bool bore_vehicle_may_reach(const bore_vehicle_track *track, const bore_sighting *sighting,
                            int64_t stamp_ns) {
  if (track->type != sighting->type || track->id != sighting->id) return false;
  const double *state = track->mixture->models[BORE_MOTION_DODGING].mean;
  const double driven_m = top_speed_m_s * bore_seconds_between(track->seen_ns, stamp_ns);
  return miss_m(sighting, bore_vec3_from(&state[BORE_STATE_POSITION])) <
         2 * state[BORE_STATE_RADII] + reach_m + driven_m;
}

// The free plate that faces the camera and is expected nearest to the line of sight, if any.
static bool find_plate(const bore_vehicle_track *track, const bore_sighting *sighting,
                       size_t *plate) {
  const bore_plate_shape *shape = sighting->shape;
  const double *state = track->mixture->models[bore_mixture_leader(track->mixture)].mean;
  const double bearing = bore_azimuth(sighting->direction);
  const bore_chassis chassis = bore_state_chassis(state);
  double least_m = INFINITY;
  for (size_t p = 0; p < shape->count; p++) {
    const double view_rad = bore_state_plate_yaw(state, shape, p) - bearing;
    if (track->plates[p].is_taken || cos(view_rad) < 0) continue;
    const double apart_m = miss_m(sighting, bore_state_plate_position(state, &chassis, shape, p));
    if (apart_m < least_m) *plate = p;
    least_m = fmin(least_m, apart_m);
  }
  return isfinite(least_m);
}

// One false plate on a side that was never seen would bend a standing vehicle for good. So what is
// new is suspect, unless it was offered in the frame before too: real plates stay.
static bool is_suspect(const bore_vehicle_track *track, size_t plate) {
  if (track->plates[plate].was_refused && track->frames_seen >= BORE_CONFIRMING_FRAMES)
    return false;
  return track->frames_seen < BORE_CONFIRMING_FRAMES || !track->plates[plate].is_known;
}

double bore_vehicle_weigh(bore_vehicle_track *track, const bore_sighting *sighting,
                          int64_t stamp_ns, bore_evidence *evidence) {
  advance(track, stamp_ns, sighting->shake_rad2_s);
  if (!find_plate(track, sighting, &evidence->plate)) return -INFINITY;
  evidence->sighting = sighting;
  evidence->variance_px2 = track->noise.variance_px2;
  evidence->last_at = track->linearized_at;
  evidence->is_suspect = is_suspect(track, evidence->plate);
  const double likelihood = bore_evidence_weigh(track->mixture, evidence);
  if (isinf(likelihood)) track->plates[evidence->plate].is_refused = true;
  return likelihood;
}

void bore_vehicle_take(bore_vehicle_track *track, bore_evidence *evidence) {
  bore_evidence_apply(evidence, track->mixture, &track->noise);
  const bore_sighting *sighting = evidence->sighting;
  const double *at = evidence->measurement.at;
  const double yaw_rad = bore_state_plate_yaw(at, sighting->shape, evidence->plate);
  bore_sides_learn(&track->sides, sighting, yaw_rad, at[BORE_STATE_STRETCH], track->knows_gravity);
  memcpy(track->linearized_at, at, sizeof track->linearized_at);
  track->frames_seen += track->frames_seen == 0 || track->seen_ns != track->stamp_ns;
  track->seen_ns = track->stamp_ns;
  track->plates[evidence->plate].is_taken = track->plates[evidence->plate].is_known = true;
  track->is_blended = false;
}

bool bore_vehicle_start(bore_vehicle_track *track, const bore_moment *moment,
                        const bore_sighting *sighting, bore_simd simd, bore_evidence *scratch) {
  bore_frame_fit fit;
  if (!bore_fit_frame(sighting, moment->arena, &fit)) return false;
  *track = (bore_vehicle_track){.type = sighting->type,
                                .id = sighting->id,
                                .stamp_ns = moment->stamp_ns,
                                .frame_s = INFINITY,
                                .noise = bore_noise_start(moment->variance_px2),
                                .jitter = bore_jitter_start(),
                                .knows_gravity = moment->knows_gravity,
                                .mixture = track->mixture};
  bore_state_start(sighting, fit.plate, moment->knows_gravity, &track->mixture->blend);
  track->mixture->blend.simd = simd;
  bore_mixture_start(track->mixture);
  *scratch = (bore_evidence){.sighting = sighting, .variance_px2 = track->noise.variance_px2};
  if (isinf(bore_evidence_weigh(track->mixture, scratch))) return false;
  bore_vehicle_take(track, scratch);
  return true;
}

bool bore_vehicle_is_aliased(const bore_vehicle_track *track, const bore_plate_shape *shape) {
  const double *state = track->mixture->models[bore_mixture_leader(track->mixture)].mean;
  const double step_rad = fabs(state[BORE_STATE_RATES + BORE_STATE_YAW]) * track->frame_s;
  return track->frames_seen >= ALIASED_FRAMES && step_rad > 1.1 * M_PI / (double)shape->count;
}

bool bore_vehicles_coincide(bore_vehicle_track *a, bore_vehicle_track *b,
                            const bore_plate_shape *shape) {
  if (a->type != b->type || a->id != b->id || a->stamp_ns != b->stamp_ns) return false;
  const double *first = blended(a)->mean, *second = blended(b)->mean;
  const double turn_rad = first[BORE_STATE_YAW] - second[BORE_STATE_YAW];
  return fabs(remainder(turn_rad, 2 * M_PI / (double)shape->count)) < same_yaw_rad &&
         bore_distance(bore_state_centre(first), bore_state_centre(second)) < same_centre_m;
}
