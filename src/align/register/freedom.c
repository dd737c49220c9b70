// Noisy normals seem to resist every motion, even on a plane. But each spot has two normals, one
// from each scan, with independent noise. Along a free direction their mean and half their
// difference are both pure noise, and give the same information; along any other, the mean gives
// more.
#include "align/register/freedom.h"

#include "align/register/contact.h"

enum { MOST_PAIRS = 4096 };

// A direction is fixed if it has this many times the information of noise, plus this share of what
// a surface that faced it would give. The share stands in for errors that both scans have alike.
static const double NOISE_RATIO = 2, LEAST_GRIP = 5e-4;

bore_directions bore_find_freedom(const bore_pairing *pairing, bore_pose target_from_source,
                                  double tolerance_m) {
  bore_contact_sums signal = {.pivot_m = pairing->centre_m}, noise = signal;
  const size_t stride = pairing->count / MOST_PAIRS + 1;
  for (size_t i = 0; i < pairing->source.count; i += stride) {
    bore_contact pair;
    if (!bore_contact_at(pairing, &target_from_source, i, &pair)) continue;
    const bore_vec3 mean = bore_mean_normal(&pair);
    if (fabs(bore_dot(mean, pair.offset)) > tolerance_m) continue;
    // Edges and lone scan lines tilt both normals alike, so rough spots must count for very little.
    // The weight must not depend on how well the two normals happen to agree.
    const double rough = pair.source_roughness + pair.target_roughness;
    const double weight = 1 / (rough * rough);
    bore_contact_add(&signal, weight, pair.point, mean);
    bore_contact_add(&noise, weight, pair.point, bore_subtract(mean, pair.target_normal));
  }
  const bore_mat6 information = bore_contact_information(&signal);
  const bore_mat6 from_noise = bore_contact_information(&noise);
  const bore_mat6 displacement = bore_contact_displacement(&signal);
  bore_mat6 threshold = {0};
  bore_mat6_add(&threshold, NOISE_RATIO, &from_noise);
  bore_mat6_add(&threshold, LEAST_GRIP, &displacement);

  bore_directions directions =
      bore_directions_all_fixed(pairing->centre_m, fmax(pairing->radius_m, tolerance_m));
  bore_directions_find_free(&directions, &information, &threshold);
  return directions;
}

bore_pose bore_slide_toward(const bore_directions *directions, bore_pose pose, bore_pose guess) {
  // Small steps follow a turn about a distant axis, as in a tunnel, along its arc.
  enum { STEPS = 64 };
  double motion[6], step[6];
  for (int done = 0; done < STEPS; done++) {
    bore_pose_motion(pose, guess, directions->pivot_m, motion);
    bore_directions_free_part(directions, motion, step);
    for (int i = 0; i < 6; i++) step[i] /= fmax(STEPS / 2.0 - done, 1);
    pose = bore_pose_moved(pose, step, directions->pivot_m);
  }
  return pose;
}
