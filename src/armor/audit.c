#include "armor/audit.h"

#include "base/status.h"

enum {
  FIRST_CHECKS = 24,
  CHECK_EVERY = 7,  // A prime, so that plates that come in turn are all sampled.
  SAMPLE_MEMORY = 24,
  LEAST_SAMPLES = 8,
  MEMORY = SAMPLE_MEMORY * CHECK_EVERY,
  TAKEOVER_FRAMES = 6,
  TAKEOVER_MEMORY = 4 * MEMORY,
  LEAST_ESTIMATES = 4 * BORE_MOST_DETECTIONS,
};

static const struct {
  double start_sigma_px, least_sigma_px;
  double chi_square;                           // Noise and slack stay below this.
  double slant_rad, blind_slant_rad, stretch;  // The slack, with an attitude and without.
  double steep_rad;  // A plate that is narrower than its type seems turned further than this.
  double roll_rad, pitch_rad;  // A camera on a gimbal seldom goes further for long.
  double low_rad;   // A plate that faces down hangs high, and is seldom seen from this far above.
  double better;    // A rival's chi-square, as a share.
  double majority;  // Of the votes, for a verdict. False detections stay below it.
  double most_stretch, least_radius_m, most_radius_m, climb_m_s, slope;  // Of a real vehicle.
  double most_takeovers, strained_share;
} rules = {
    .start_sigma_px = 0.6,
    .least_sigma_px = 0.2,
    .chi_square = 7,
    .slant_rad = 3 * BORE_DEGREE,
    .blind_slant_rad = 10 * BORE_DEGREE,
    .stretch = 0.05,
    .steep_rad = 48 * BORE_DEGREE,
    .roll_rad = 3 * BORE_DEGREE,
    .pitch_rad = 15 * BORE_DEGREE,
    .low_rad = 1.5 * BORE_DEGREE,
    .better = 0.6,
    .majority = 0.65,
    .most_stretch = 0.13,
    .least_radius_m = 0.12,
    .most_radius_m = 0.45,
    .climb_m_s = 0.08,
    .slope = 0.1,
    .most_takeovers = 2.1,
    .strained_share = 0.45,
};

bore_audit bore_audit_start(const bore_camera *camera, const bore_track_options *options) {
  return (bore_audit){camera, options, .variance_px2 = rules.start_sigma_px * rules.start_sigma_px};
}

static void vote(bore_poll *poll, double value, double memory) {
  poll->votes = fmin(poll->votes + 1, memory);
  poll->mean += (value - poll->mean) / poll->votes;
}

static void learn_noise(bore_audit *audit, double twist_px2) {
  if (isnan(twist_px2)) return;
  const double sample_px2 = fmin(twist_px2 / 2, 5 * audit->variance_px2);  // Spares it strays.
  const double memory = fmin(audit->misfits.votes + 2, SAMPLE_MEMORY);
  const double learned = audit->variance_px2 + (sample_px2 - audit->variance_px2) / memory;
  audit->variance_px2 = fmax(learned, rules.least_sigma_px * rules.least_sigma_px);
}

static bool is_upside_down(const bore_reading *reading) {
  return bore_image_rise(reading, 1) > M_SQRT1_2;
}

// Above 1 for a camera that is further from level than usual.
static double slant_of(bore_trial trial) {
  return fmax(fabs(trial.camera_roll) / sin(rules.roll_rad),
              fabs(trial.camera_pitch) / sin(rules.pitch_rad));
}

// Some misreadings can fit within the slack, but then show something that is rare otherwise. Only
// then is the rival asked, which must fit better. A camera looks steeply at a near plate, so
// another attitude must also be more level.
static bool is_misfit(const bore_reading *given, bore_trial own, bore_arena *arena) {
  if (own.chi_square > rules.chi_square) return true;
  const bool is_slanted = slant_of(own) > 1;
  const bool faces_floor = given->shape.tilt_rad < 0 && own.rise < -sin(rules.low_rad);
  const double shares[BORE_RIVALS] = {
      // Of the chi-square, below which each rival wins.
      [BORE_RIVAL_NARROW] = own.view_rad > rules.steep_rad ? 1 : 0,
      [BORE_RIVAL_INVERTED] = is_slanted ? rules.better : 0,
      [BORE_RIVAL_W_FIRST] = is_slanted ? rules.better : 0,
      [BORE_RIVAL_Z_DOWN] = is_upside_down(given) ? rules.better : 0,
      [BORE_RIVAL_OTHER_TILT] = faces_floor ? 1 : 0};
  for (bore_rival r = 0; r < BORE_RIVALS; r++) {
    if (shares[r] == 0) continue;
    const bore_trial rival = bore_try_rival(*given, r, arena);
    const bool is_likelier = slant_of(rival) < fmax(slant_of(own), 1) + 1e-6;
    if (is_likelier && rival.chi_square < shares[r] * own.chi_square) return true;
  }
  return false;
}

void bore_audit_detection(bore_audit *audit, const bore_plate_detection *detection,
                          const bore_pose *world_from_gimbal, bore_arena *arena) {
  if (audit->offered++ >= FIRST_CHECKS && audit->offered % CHECK_EVERY) return;
  const bore_track_options *options = audit->options;
  const bore_reading given = {
      .camera = audit->camera,
      .options = options,
      .detection = detection,
      .world_from_gimbal = world_from_gimbal ? *world_from_gimbal : bore_pose_identity(),
      .gimbal_from_camera = world_from_gimbal ? options->gimbal_from_camera : bore_forward_mount(),
      .shape = options->shapes[detection->type],
      .slack = {audit->variance_px2, world_from_gimbal ? rules.slant_rad : rules.blind_slant_rad,
                rules.stretch}};
  const bore_trial own = bore_try_reading(&given, arena);
  learn_noise(audit, own.twist_px2);
  const bool is_wrong = is_misfit(&given, own, arena);
  vote(&audit->misfits, is_wrong, SAMPLE_MEMORY);
  if (!is_wrong || audit->misfits.mean < rules.majority / 2) return;

  audit->type = detection->type;
  for (bore_rival r = 0; r < BORE_RIVALS; r++) {
    // A reversed tilt and a reversed z fit alike. Only the second turns the camera over.
    const bore_rival twin = is_upside_down(&given) ? BORE_RIVAL_OTHER_TILT : BORE_RIVAL_Z_DOWN;
    const double chi_square = r == twin ? INFINITY : bore_try_rival(given, r, arena).chi_square;
    vote(&audit->rivals[r], fmax(1 - chi_square / rules.chi_square, 0), SAMPLE_MEMORY);
  }
}

// What the filter had to make of the vehicle that cannot be, or NULL.
static const char *find_strain(const bore_audit *audit, const bore_plate_shape *shape,
                               bool knows_gravity, const bore_plate_estimate *estimate) {
  const bore_vehicle *vehicle = &estimate->vehicle;
  const bore_vec3 velocity = vehicle->velocity_m_s;
  if (knows_gravity && fabs(velocity.z) > rules.climb_m_s + rules.slope * bore_norm(velocity)) {
    return "the vehicle seems to rise and fall; check that the attitude is world_from_camera, with "
           "w last and stamped like the exposure, and give the camera's position if it moves";
  }
  if (fabs(vehicle->bar_length_m / shape->height_m - 1) > rules.most_stretch) {
    return "the light bars are much longer or shorter than the plate size says; correct the size";
  }
  const double radius_m = vehicle->radii_m[estimate->plate_index % 2];
  const bool is_misshapen =
      shape->radius_m == 0 && (radius_m < rules.least_radius_m || radius_m > rules.most_radius_m);
  const bool keeps_breaking = estimate->is_contested && audit->takeovers > rules.most_takeovers;
  if (!is_misshapen && !keeps_breaking) return NULL;
  return "the plates do not move as those of one vehicle do; check the type (robot or outpost), "
         "the plate size, and that the attitude is world_from_camera at the exposure, with z up";
}

void bore_audit_estimate(bore_audit *audit, const bore_plate_detection *detection,
                         bool knows_gravity, const bore_plate_estimate *estimate) {
  vote(&audit->skips, estimate->skipped != NULL, MEMORY);
  if (estimate->skipped) audit->skipped = estimate->skipped;
  if (estimate->skipped || audit->options->method != BORE_TRACK_VEHICLE) return;
  const bool is_confirmed = estimate->frames_seen >= BORE_CONFIRMING_FRAMES;
  vote(&audit->strays, !is_confirmed, MEMORY);
  if (!is_confirmed) return;
  audit->takeovers *= 1 - 1.0 / TAKEOVER_MEMORY;
  audit->takeovers += estimate->is_contested && estimate->frames_seen == TAKEOVER_FRAMES;
  const char *strain =
      find_strain(audit, &audit->options->shapes[detection->type], knows_gravity, estimate);
  vote(&audit->strains, strain != NULL, MEMORY);
  if (strain) audit->strain = strain;
}

static bore_status refuse_misfits(const bore_audit *audit, bore_reason *reason) {
  bore_rival best = 0;
  for (bore_rival r = 1; r < BORE_RIVALS; r++) {
    if (audit->rivals[r].mean > audit->rivals[best].mean) best = r;
  }
  const bore_plate_shape *shape = &audit->options->shapes[audit->type];
  return bore_fail(reason, BORE_INCONSISTENT,
                   "the corners do not fit an upright plate of type %s, %.0f by %.0f mm: %s",
                   bore_plate_type_name(audit->type), 1e3 * shape->width_m, 1e3 * shape->height_m,
                   audit->rivals[best].mean > 0.5
                       ? bore_rival_advice(best)
                       : "check the plate size, the camera's calibration, that the ground is "
                         "level, and that the attitude is world_from_camera with the world's z up");
}

static bool carries(bore_poll poll, double least_votes, double share) {
  return poll.votes >= least_votes && poll.mean > share;
}

bore_status bore_audit_verdict(const bore_audit *audit, bore_reason *reason) {
  if (carries(audit->misfits, LEAST_SAMPLES, rules.majority)) return refuse_misfits(audit, reason);
  if (carries(audit->skips, LEAST_SAMPLES, rules.majority)) {
    return bore_fail(reason, BORE_INCONSISTENT, "most detections are skipped: %s", audit->skipped);
  }
  if (carries(audit->strays, LEAST_ESTIMATES, rules.majority)) {
    return bore_fail(reason, BORE_INCONSISTENT,
                     "no vehicle can be followed from frame to frame; check the unit of the "
                     "stamps, that a vehicle keeps its id, and that the attitude is that of the "
                     "exposure");
  }
  if (!carries(audit->strains, LEAST_ESTIMATES, rules.strained_share)) return BORE_OK;
  return bore_fail(reason, BORE_INCONSISTENT, "%s", audit->strain);
}
