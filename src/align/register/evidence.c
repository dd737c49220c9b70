#include "align/register/evidence.h"

#include "align/register/contact.h"
#include "base/sizes.h"
#include "math/pose.h"
#include "solve/uncertainty.h"

// Distances in scales.
static const double REACH = 4, NEAR = 1.5, TOUCHING = 0.75, HOVERING = 1, OVERHEAD = 0.7, CLEAR = 2;

// Cosines between normals: within 32 degrees, and past 45.
static const double PARALLEL = 0.85, CROSSING = 0.7;

static const double SMOOTH = 0.06;  // The roughness up to which a normal can contradict another.

// What one scan's probes meet in the other scan.
typedef struct {
  double probes;
  double touching;     // On its surface, and parallel to it.
  double askew;        // On its surface, and not parallel.
  double hovering;     // Right above or below its surface, where it would have seen them.
  double crossing;     // Cutting through its surface.
  double opposed;      // Touching, but seen from the other side.
  double trespassing;  // In space that it saw to be empty.
  double square_sum;   // Of the touching probes' distances.
  double grip;
} tally;

bool bore_witness_init(bore_work *work, const bore_scan *scan, const bore_surface *surface,
                       size_t most_probes, bore_witness *witness) {
  *witness = (bore_witness){.scan = scan, .surface = surface};
  return bore_probes_some(work, surface, most_probes, &witness->probes);
}

// Returns whether the pair touches.
static bool classify(const bore_contact *pair, double scale_m, tally *counts) {
  const double height = fabs(bore_dot(pair->target_normal, pair->offset)) / scale_m;
  const double square = bore_dot(pair->offset, pair->offset) / (scale_m * scale_m);
  const double cosine = fabs(bore_dot(pair->source_normal, pair->target_normal));
  const bool is_near = square < NEAR * NEAR, is_target_smooth = pair->target_roughness < SMOOTH;
  const bool is_overhead = square - height * height < OVERHEAD * OVERHEAD;
  counts->hovering += is_target_smooth & is_overhead & (height > HOVERING);
  counts->crossing +=
      is_target_smooth & (pair->source_roughness < SMOOTH) & is_near & (cosine < CROSSING);
  const bool is_on_surface = is_near & (height < TOUCHING);
  counts->askew += is_on_surface & (cosine <= PARALLEL);
  if (!(is_on_surface & (cosine > PARALLEL))) return false;
  counts->touching++;
  counts->square_sum += height * height * scale_m * scale_m;
  return true;
}

// Whether two sensors lie on opposite sides of a smooth surface, and neither sees it edge on.
static bool is_opposed(const bore_contact *pair, bore_vec3 own_front, bore_vec3 other_front) {
  const bore_vec3 own = bore_subtract(own_front, pair->point);
  const bore_vec3 other = bore_subtract(other_front, pair->point);
  const double sines = bore_dot(pair->target_normal, own) * bore_dot(pair->target_normal, other);
  const double edge_on = 0.03;  // Two sines of ten degrees.
  return pair->target_roughness < SMOOTH && sines < -edge_on * bore_norm(own) * bore_norm(other);
}

typedef struct {
  const bore_witness *own, *other;
  bore_pose other_from_own;
  double scale_m;
  tally counts;
} hearing;

static bool take_tally(bore_work *work, void *hearings, size_t index) {
  hearing *heard = (hearing *)hearings + index;
  const bore_witness *own = heard->own, *other = heard->other;
  const bore_pose other_from_own = heard->other_from_own;
  const double scale_m = heard->scale_m;
  bore_pairing pairing;
  if (!bore_pairing_init(work, own->probes, other->surface, BORE_REGISTER_PLANE, &pairing)) {
    return false;
  }
  bore_pairing_update(work, &pairing, other_from_own, REACH * scale_m);

  const bore_visibility *seen = &other->scan->visibility;
  const bool both_seen = seen->side > 0 && own->scan->visibility.side > 0;
  const bore_vec3 own_front = bore_transform(&other_from_own, own->scan->front);
  bore_contact_sums contact = {.pivot_m = pairing.centre_m};
  tally counts = {.probes = (double)own->probes.count};
  for (size_t i = 0; i < own->probes.count; i++) {
    bore_contact pair;
    const bool is_paired = bore_contact_at(&pairing, &other_from_own, i, &pair);
    if (is_paired && classify(&pair, scale_m, &counts)) {
      bore_contact_add(&contact, 1, pair.point, bore_mean_normal(&pair));
      counts.opposed += both_seen && is_opposed(&pair, own_front, other->scan->front);
    } else if (seen->side > 0) {
      counts.trespassing += bore_clearance(seen, pair.point) > CLEAR * scale_m;
    }
  }
  bore_directions directions = bore_directions_all_fixed(contact.pivot_m, scale_m);
  const bore_mat6 information = bore_contact_information(&contact);
  const bore_mat6 displacement = bore_contact_displacement(&contact);
  counts.grip = fmax(bore_directions_find_free(&directions, &information, &displacement), 0);
  heard->counts = counts;
  return true;
}

// Viewpoints sharpen the test. Without them much goes unseen, so what is seen counts double, on top
// of an allowance. A guessed viewpoint may be false and invent conflicts, so it can only do so
// much.
static double conflict_of(const bore_scan *source, const bore_scan *target, const tally *a,
                          const tally *b) {
  const double trespass_weight = 5, unseen_allowance = 0.05, most_from_a_guess = 1.5;
  const double touching = fmax(a->touching + b->touching, 1);
  const double near = (a->hovering + a->crossing + b->hovering + b->crossing) / touching;
  const double blind = 2 * near + unseen_allowance;
  if (source->visibility.side == 0 || target->visibility.side == 0) return blind;

  const double trespassing = a->trespassing + b->trespassing, opposed = a->opposed + b->opposed;
  const double sighted = near + (trespass_weight * trespassing + opposed) / touching;
  const bool are_known = source->is_viewpoint_known && target->is_viewpoint_known;
  return are_known ? sighted : fmin(sighted, most_from_a_guess * blind);
}

static double score_of(const bore_evidence *evidence) {
  // A scan within a map covers little of it, and is none the worse for that.
  const double larger = fmax(evidence->source_overlap, evidence->target_overlap);
  const double smaller = fmin(evidence->source_overlap, evidence->target_overlap);
  const double overlap = sqrt(larger * fmax(smaller, 0.1 * larger));

  const double least_grip = 0.002, least_conflict = 0.05;  // Anything less is noise.
  return overlap * (evidence->grip + least_grip) / (evidence->conflict + least_conflict);
}

bool bore_weigh(bore_work *work, const bore_witness *source, const bore_witness *target,
                bore_pose target_from_source, double scale_m, bore_evidence *evidence) {
  hearing both[] = {
      {.own = source, .other = target, .other_from_own = target_from_source, .scale_m = scale_m},
      {.own = target,
       .other = source,
       .other_from_own = bore_pose_inverse(target_from_source),
       .scale_m = scale_m},
  };
  const size_t probes = bore_max_size(source->probes.count, target->probes.count);
  if (!bore_work_each(work, 2, bore_pairing_bytes(probes), take_tally, both)) return false;
  const tally a = both[0].counts, b = both[1].counts;
  *evidence = (bore_evidence){
      .source_overlap = a.touching / a.probes,
      .target_overlap = b.touching / b.probes,
      .rmse_m = a.touching > 0 ? sqrt(a.square_sum / a.touching) : NAN,
      .grip = (a.touching * a.grip + b.touching * b.grip) / fmax(a.touching + b.touching, 1),
      .conflict = conflict_of(source->scan, target->scan, &a, &b),
  };
  evidence->misfit = a.touching > 0 ? evidence->rmse_m / scale_m : TOUCHING;

  // In foliage or dust some normals are parallel by chance, and that is no contact.
  const double by_chance = (a.askew + b.askew) * (1 - PARALLEL) / PARALLEL;
  evidence->score = a.touching + b.touching > 2 * by_chance ? score_of(evidence) : 0;

  // Warped scans fit loosely, and conflict where they bend apart.
  const double explained = 5 * evidence->misfit * evidence->misfit, tolerated = 0.13;
  evidence->is_contradicted = evidence->conflict > explained + tolerated;
  evidence->is_disputed = evidence->conflict > explained + tolerated / 2;
  return true;
}
