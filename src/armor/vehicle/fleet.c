#include "armor/vehicle/fleet.h"

#include "armor/vehicle/output.h"
#include "armor/vehicle/track.h"

enum { MOST_TRACKS = 2 * BORE_MOST_DETECTIONS, OUSTING_FRAMES = 8, MATURE_FRAMES = 100 };

static const double unconfirmed_life_s = 0.15;
static const double seniority_weight = 6;

struct bore_fleet {
  const bore_track_options *options;
  size_t started;
  bore_vehicle_track tracks[MOST_TRACKS];  // The oldest first. The free ones keep a mixture too.
  size_t count;
  bore_evidence evidence[2];  // For the best track so far, and for the next.
};

bore_fleet *bore_fleet_create(const bore_track_options *options, bore_arena *arena) {
  bore_fleet *fleet = BORE_NEW_ZEROS(arena, bore_fleet, 1);
  bore_mixture *mixtures = BORE_NEW(arena, bore_mixture, MOST_TRACKS);
  if (!fleet || !mixtures) return NULL;
  fleet->options = options;
  for (size_t i = 0; i < MOST_TRACKS; i++) fleet->tracks[i].mixture = &mixtures[i];
  return fleet;
}

void bore_fleet_clear(bore_fleet *fleet) {
  fleet->count = 0;
}

static void forget(bore_fleet *fleet, size_t index) {
  const bore_vehicle_track freed = {.mixture = fleet->tracks[index].mixture};
  for (fleet->count--; index < fleet->count; index++) {
    fleet->tracks[index] = fleet->tracks[index + 1];
  }
  fleet->tracks[fleet->count] = freed;
}

static bool is_confirmed(const bore_vehicle_track *track) {
  return track->frames_seen >= BORE_CONFIRMING_FRAMES;
}

static bool is_refusing(const bore_vehicle_track *track) {
  bool refuses = false;
  for (size_t p = 0; p < BORE_MOST_PLATES; p++) refuses |= track->plates[p].is_refused;
  return refuses;
}

// A plate that a track refuses begets a double, which would keep that plate from it. The double
// goes, unless the first track keeps refusing: that one has then gone wrong.
static void settle_doubles(bore_fleet *fleet) {
  for (size_t young = fleet->count; young-- > 1;) {
    bore_vehicle_track *track = &fleet->tracks[young];
    const bore_plate_shape *shape = &fleet->options->shapes[track->type];
    for (size_t old = 0; track->began_amid_another && old < young; old++) {
      bore_vehicle_track *first = &fleet->tracks[old];
      if (first->stamp_ns != track->seen_ns || !bore_vehicles_coincide(first, track, shape))
        continue;
      if (!is_refusing(first)) {
        forget(fleet, young);
      } else if (track->frames_seen >= OUSTING_FRAMES) {
        forget(fleet, old);
      }
      break;
    }
  }
}

// Forgets the lost and the aliased, and then the longest unseen until each sighting could start a
// track.
static void make_room(bore_fleet *fleet, const bore_moment *moment) {
  const double lost_s = fleet->options->lost_s;
  for (size_t i = fleet->count; i-- > 0;) {
    const bore_vehicle_track *track = &fleet->tracks[i];
    const double life_s = is_confirmed(track) ? lost_s : fmin(lost_s, unconfirmed_life_s);
    const bool is_lost = bore_seconds_between(track->seen_ns, moment->stamp_ns) > life_s;
    if (is_lost || bore_vehicle_is_aliased(track, &fleet->options->shapes[track->type]))
      forget(fleet, i);
  }
  while (fleet->count + moment->count > MOST_TRACKS) {
    size_t stalest = 0;
    for (size_t i = 1; i < fleet->count; i++) {
      if (fleet->tracks[i].seen_ns <= fleet->tracks[stalest].seen_ns) stalest = i;
    }
    forget(fleet, stalest);
  }
}

static bool is_amid_another(const bore_fleet *fleet, const bore_sighting *sighting,
                            int64_t stamp_ns) {
  for (const bore_vehicle_track *other = fleet->tracks; other < fleet->tracks + fleet->count;
       other++) {
    const bool is_fresh = bore_seconds_between(other->seen_ns, stamp_ns) < unconfirmed_life_s;
    if (is_fresh && bore_vehicle_may_reach(other, sighting, other->seen_ns)) return true;
  }
  return false;
}

static bore_vehicle_track *start(bore_fleet *fleet, const bore_moment *moment,
                                 const bore_sighting *sighting) {
  bore_vehicle_track *track = &fleet->tracks[fleet->count];
  if (!bore_vehicle_start(track, moment, sighting, fleet->options->simd, fleet->evidence))
    return NULL;
  track->began_amid_another = is_amid_another(fleet, sighting, moment->stamp_ns);
  track->number = ++fleet->started;
  fleet->count++;
  return track;
}

// The log odds in favour of a track that has lasted. A newcomer takes over only from a track that
// has gone wrong.
static double seniority(const bore_vehicle_track *track) {
  return seniority_weight * log(fmin((double)track->frames_seen, MATURE_FRAMES));
}

// Gives the sighting to the track that foresaw it best, or to a new one. NULL if it is no plate.
static bore_vehicle_track *assign(bore_fleet *fleet, const bore_moment *moment,
                                  const bore_sighting *sighting, size_t *plate) {
  bore_vehicle_track *owner = NULL;
  double best = -INFINITY;
  size_t kept = 0;
  for (bore_vehicle_track *track = fleet->tracks; track < fleet->tracks + fleet->count; track++) {
    if (!bore_vehicle_may_reach(track, sighting, moment->stamp_ns)) continue;
    const double claim = seniority(track) + bore_vehicle_weigh(track, sighting, moment->stamp_ns,
                                                               &fleet->evidence[1 - kept]);
    if (claim <= best) continue;
    best = claim;
    owner = track;
    kept = 1 - kept;
  }
  *plate = owner ? fleet->evidence[kept].plate : 0;
  if (!owner) return start(fleet, moment, sighting);
  bore_vehicle_take(owner, &fleet->evidence[kept]);
  return owner;
}

static void report(bore_vehicle_track *track, const bore_sighting *sighting, double ahead_s,
                   bore_swing *swing, bore_plate_estimate *estimate) {
  bore_mixture future;
  const bore_gaussian *state = bore_vehicle_now(track, &future.blend);
  estimate->plate = bore_output_plate(state, sighting->shape, estimate->plate_index);
  const bore_pose world_from_plate = estimate->plate.world_from_plate;
  bore_measure_residuals(sighting, state->mean, world_from_plate, estimate->residuals_px);
  if (swing) {
    const bore_swing_sample sample = {track->number,
                                      track->frames_seen,
                                      track->stamp_ns,
                                      world_from_plate.translation,
                                      bore_state_centre(state->mean),
                                      state->mean[BORE_STATE_YAW],
                                      state->mean[BORE_STATE_RATES + BORE_STATE_YAW]};
    bore_swing_watch(swing, sighting, &sample);
  }
  if (ahead_s > 0) {
    state = bore_vehicle_ahead(track, ahead_s, &future);
    estimate->plate = bore_output_plate(state, sighting->shape, estimate->plate_index);
  }
  bore_output_vehicle(state, sighting->shape, &estimate->vehicle);
  estimate->is_contested = track->began_amid_another && track->frames_seen < MATURE_FRAMES;
  estimate->track = track->number;
  estimate->frames_seen = track->frames_seen;
}

void bore_fleet_update(bore_fleet *fleet, const bore_moment *moment, bore_swing *swing) {
  settle_doubles(fleet);
  make_room(fleet, moment);
  bore_vehicle_track *owners[BORE_MOST_DETECTIONS];
  const size_t count = moment->count;
  for (size_t i = 0; i < count; i++) {
    owners[i] = assign(fleet, moment, &moment->sightings[i], &moment->estimates[i]->plate_index);
  }
  for (size_t i = 0; i < count; i++) {
    if (owners[i]) {
      report(owners[i], &moment->sightings[i], fleet->options->ahead_s,
             moment->knows_gravity ? swing : NULL, moment->estimates[i]);
    } else {
      moment->estimates[i]->skipped = BORE_NO_PLATE_FITS;
    }
  }
}

bool bore_fleet_predict(const bore_fleet *fleet, size_t track_number, int64_t stamp_ns,
                        bore_vehicle_forecast *forecast) {
  const bore_vehicle_track *track = fleet->tracks, *end = fleet->tracks + fleet->count;
  while (track < end && track->number != track_number) track++;
  if (track == end || stamp_ns < track->stamp_ns) return false;
  const double ahead_s = bore_seconds_between(track->stamp_ns, stamp_ns);
  if (ahead_s > fleet->options->lost_s + BORE_MOST_AHEAD_S) return false;

  bore_mixture future;
  const bore_gaussian *state = bore_vehicle_ahead(track, ahead_s, &future);
  const bore_plate_shape *shape = &fleet->options->shapes[track->type];
  bore_output_vehicle(state, shape, &forecast->vehicle);
  forecast->plate_count = shape->count;
  for (size_t p = 0; p < shape->count; p++)
    forecast->plates[p] = bore_output_plate(state, shape, p);
  return true;
}
