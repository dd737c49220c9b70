// What pairs add to the cost and its normal equations, for *.simd.c files.
//
// All three methods measure a pair's offset r as  weight (along (axis.r)^2 + around r.r / weight).
#ifndef BORE_ALIGN_REGISTER_PAIR_TERMS_H
#define BORE_ALIGN_REGISTER_PAIR_TERMS_H

#include "align/register/pairing.h"
#include "cloud/lanes3.h"
#include "math/mat6.h"
#include "math/pose.h"

// Beyond this, pairs fade out. The few points far from the rest have the poorest normals and the
// most leverage, and would otherwise decide the rotation.
static const float REMOTE_IN_RADII = 3;

typedef struct {
  float along, around;
} metric;

BORE_INLINE metric metric_of(const bore_pairing *pairing) {
  const bore_register_method method = pairing->method;
  if (method == BORE_REGISTER_POINT) return (metric){0, 1};
  return (metric){1, method == BORE_REGISTER_GICP && !pairing->slides ? 1 - BORE_FLATNESS : 0};
}

// The terms along each pair's axis, whose Jacobian is (axis, lever x axis).
typedef struct {
  bore_floats information[21];  // The lower triangle, by rows.
  bore_floats gradient[6];
} axial_sums;

// The terms that are the same in all directions. They need only the moments of the levers.
typedef struct {
  bore_floats weight, squares[6];
  bore_lanes3 lever, force, torque;
} isotropic_sums;

typedef struct {
  bore_floats cost;
  axial_sums axial;
  isotropic_sums isotropic;
} bore_pair_terms;

BORE_INLINE void add_axial(axial_sums *sums, bore_floats weight, bore_lanes3 lever,
                           bore_lanes3 axis, bore_floats distance) {
  const bore_lanes3 moment = bore_cross3(lever, axis);
  const bore_floats jacobian[6] = {axis.x, axis.y, axis.z, moment.x, moment.y, moment.z};
#pragma GCC unroll 6
  for (int i = 0; i < 6; i++) {
    const bore_floats weighted = weight * jacobian[i];
    sums->gradient[i] += weighted * distance;
#pragma GCC unroll 6
    for (int j = 0; j <= i; j++) sums->information[i * (i + 1) / 2 + j] += weighted * jacobian[j];
  }
}

BORE_INLINE void add_isotropic(isotropic_sums *sums, bore_floats weight, bore_lanes3 lever,
                               bore_lanes3 offset) {
  const bore_lanes3 weighted = bore_scale3(weight, lever);
  sums->weight += weight;
  sums->lever = bore_add3(sums->lever, weighted);
  sums->force = bore_add3(sums->force, bore_scale3(weight, offset));
  sums->torque = bore_add3(sums->torque, bore_cross3(weighted, offset));
  sums->squares[0] += weighted.x * lever.x;
  sums->squares[1] += weighted.y * lever.x;
  sums->squares[2] += weighted.y * lever.y;
  sums->squares[3] += weighted.z * lever.x;
  sums->squares[4] += weighted.z * lever.y;
  sums->squares[5] += weighted.z * lever.z;
}

// Not inline, which keeps it on the host where the terms come from a GPU.
static void bore_write_pair_sums(const bore_pair_terms *terms, bore_pair_sums *sums) {
  const axial_sums *axial = &terms->axial;
  const isotropic_sums *isotropic = &terms->isotropic;
  sums->cost = bore_sum_of_lanes(terms->cost);
  bore_lever_moments levers = {.weight = bore_sum_of_lanes(isotropic->weight),
                               .first = bore_sum_of_lanes3(isotropic->lever)};
  bore_mat6 lower = {0};
  bore_vec3_to(bore_sum_of_lanes3(isotropic->force), sums->gradient);
  bore_vec3_to(bore_sum_of_lanes3(isotropic->torque), sums->gradient + 3);
  for (int i = 0, k = 0; i < 6; i++) {
    sums->gradient[i] += bore_sum_of_lanes(axial->gradient[i]);
    for (int j = 0; j <= i; j++, k++) {
      lower.m[i][j] = bore_sum_of_lanes(axial->information[k]);
      if (i < 3) levers.second.m[i][j] = bore_sum_of_lanes(isotropic->squares[k]);
    }
  }
  const bore_mat6 around = bore_displacement_form(&levers);
  sums->information = bore_mat6_mirrored(lower);
  bore_mat6_add(&sums->information, 1, &around);
}

// The loss is Geman and McClure's: square / (1 + square / scale^2).
BORE_INLINE bore_pair_terms bore_terms_of_pairs(const bore_pairing *pairing,
                                                const bore_pose *target_from_source, float scale_m,
                                                bore_chunk blocks) {
  const bore_lanes_pose pose = bore_splat_pose(target_from_source);
  const bore_lanes3 centre = bore_splat_vec3(pairing->centre_m);
  const metric shape = metric_of(pairing);
  const float inverse_square_scale = 1 / (scale_m * scale_m);
  const float remote_m = REMOTE_IN_RADII * (float)pairing->radius_m + scale_m;
  const float inverse_square_remote = 1 / (remote_m * remote_m);
  axial_sums axial = {0};
  isotropic_sums isotropic = {0};
  bore_floats cost = {0};
  for (size_t i = blocks.begin * BORE_BLOCK; i < blocks.end * BORE_BLOCK; i += BORE_LANES) {
    const bore_floats weight = bore_load(pairing->weights + i);
    const bore_lanes3 moved = bore_transform3(&pose, bore_load3(pairing->source.points, i));
    const bore_lanes3 partner = bore_load3(pairing->partner_points, i);
    const bore_lanes3 offset = bore_subtract3(moved, partner);
    const bore_lanes3 axis = bore_load3(pairing->axes, i);
    const bore_floats distance = bore_dot3(axis, offset);

    const bore_floats along = shape.along * weight;
    const bore_floats around = bore_where(weight > 0, bore_splat(shape.around));
    const bore_floats square = along * distance * distance + around * bore_dot3(offset, offset);
    const bore_floats scaled = bore_max(weight, bore_splat(1e-6F));
    const bore_floats softening = scaled / (scaled + square * inverse_square_scale);
    const bore_floats remoteness = bore_square_distance3(partner, centre) * inverse_square_remote;
    const bore_floats restraint = 1 / (1 + remoteness * remoteness);
    const bore_floats slope = restraint * softening * softening;

    const bore_lanes3 lever = bore_subtract3(moved, centre);
    cost += restraint * square * softening;
    add_axial(&axial, slope * along, lever, axis, distance);
    add_isotropic(&isotropic, slope * around, lever, offset);
  }
  return (bore_pair_terms){cost, axial, isotropic};
}

#endif
