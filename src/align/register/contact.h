// Pairs one at a time, and how the surface between them resists motion.
#ifndef BORE_ALIGN_REGISTER_CONTACT_H
#define BORE_ALIGN_REGISTER_CONTACT_H

#include "align/register/pairing.h"
#include "math/mat6.h"
#include "math/pose.h"

// In the target's frame.
typedef struct {
  bore_vec3 point;                         // The probe.
  bore_vec3 offset;                        // From its partner.
  bore_vec3 source_normal, target_normal;  // On the same side.
  double source_roughness, target_roughness;
} bore_contact;

// Writes only the point, and returns false, if the probe has no partner.
static inline bool bore_contact_at(const bore_pairing *pairing, const bore_pose *target_from_source,
                                   size_t probe, bore_contact *pair) {
  pair->point = bore_transform(target_from_source, bore_block_at(pairing->source.points, probe));
  if (pairing->partners[probe] < 0) return false;
  const size_t partner = (size_t)pairing->partners[probe];
  const bore_vec3 normal =
      bore_mat3_apply(target_from_source->rotation, bore_block_at(pairing->source.normals, probe));
  pair->offset = bore_subtract(pair->point, bore_block_at(pairing->partner_points, probe));
  pair->target_normal = bore_block_at(pairing->target->normals, partner);
  pair->source_normal = bore_scale(copysign(1, bore_dot(normal, pair->target_normal)), normal);
  pair->source_roughness = pairing->source.roughness[probe];
  pair->target_roughness = pairing->target->roughness[partner];
  return true;
}

static inline bore_vec3 bore_mean_normal(const bore_contact *pair) {
  return bore_scale(0.5, bore_add(pair->source_normal, pair->target_normal));
}

// Start from zeros and a pivot.
typedef struct {
  bore_vec3 pivot_m;
  bore_mat6 information;  // Only the lower triangle.
  bore_lever_moments levers;
} bore_contact_sums;

static inline void bore_contact_add(bore_contact_sums *sums, double weight, bore_vec3 point,
                                    bore_vec3 normal) {
  double lever[3], jacobian[6];
  bore_vec3_to(bore_subtract(point, sums->pivot_m), lever);
  bore_vec3_to(normal, jacobian);
  bore_vec3_to(bore_cross(bore_vec3_from(lever), normal), jacobian + 3);
#pragma GCC unroll 6
  for (int i = 0; i < 6; i++) {
    for (int j = 0; j <= i; j++) sums->information.m[i][j] += weight * jacobian[i] * jacobian[j];
  }
  sums->levers.weight += weight;
  sums->levers.first = bore_add(sums->levers.first, bore_scale(weight, bore_vec3_from(lever)));
  for (int i = 0; i < 3; i++) {
    for (int j = 0; j <= i; j++) sums->levers.second.m[i][j] += weight * lever[i] * lever[j];
  }
}

// For a motion m, m' information m is the sum of the points' square moves along their normals.
static inline bore_mat6 bore_contact_information(const bore_contact_sums *sums) {
  return bore_mat6_mirrored(sums->information);
}

// The same for their whole moves.
static inline bore_mat6 bore_contact_displacement(const bore_contact_sums *sums) {
  return bore_displacement_form(&sums->levers);
}

#endif
