// Pairs each source point with its nearest target point, and adds up what the pairs say.
#ifndef BORE_ALIGN_REGISTER_PAIRING_H
#define BORE_ALIGN_REGISTER_PAIRING_H

#include <boresight/register.h>

#include "cloud/surface.h"

#define BORE_FLATNESS 0.999F  // GICP's k: see pairing.simd.c.

// Points with normals, near ones next to each other: all of a surface, or an even share of it.
typedef struct {
  size_t count, block_count;
  const bore_block *points, *normals;
  const float *roughness;
  const bore_device_surface *on_device;  // If they are all of a surface that a GPU has too.
} bore_probes;

bore_probes bore_probes_all(const bore_surface *surface);
bool bore_probes_some(bore_work *work, const bore_surface *surface, size_t most,
                      bore_probes *probes);

typedef struct bore_device_pairs bore_device_pairs;

// All arrays have an item for each probe, and all vectors are in the target's frame.
typedef struct {
  bore_probes source;
  const bore_surface *target;
  bore_register_method method;
  bool slides;  // Pairs pull only along their normal, and not at all toward each other.
  bool distrusts_roughness;  // Pairs with poor normals count less. Not so at first.

  int32_t *partners;  // In the target's tree; -1 where there is none.
  bore_block *partner_points;
  bore_block *axes;  // The normal along which the pair's distance is measured.
  float *weights;    // 0 where there is no partner.

  bool is_fresh;       // Nothing has been paired yet.
  size_t count;        // Of pairs.
  bore_vec3 centre_m;  // Their centroid.
  double radius_m;     // Their root-mean-square distance from it.

  bore_device_pairs *on_device;  // If set, the arrays are on a GPU until bore_pairing_fetch().
} bore_pairing;

// Scratch memory that is enough to make a pairing of this many probes, and to fit it.
size_t bore_pairing_bytes(size_t probes);

bool bore_pairing_init(bore_work *work, bore_probes source, const bore_surface *target,
                       bore_register_method method, bore_pairing *pairing);

// Finds each probe's partner within `reach_m`. The last partners bound the search.
void bore_pairing_update(const bore_work *work, bore_pairing *pairing, bore_pose target_from_source,
                         double reach_m);

// Makes `partners` and `partner_points` ready for the host to read.
bool bore_pairing_fetch(const bore_work *work, const bore_pairing *pairing);

// The robust cost of the pairs at a pose, and its normal equations for motions about their centre.
typedef struct {
  double cost;
  double gradient[6];
  bore_mat6 information;
} bore_pair_sums;

// How many pairs count, each by its weight.
static inline double bore_pair_sums_weight(const bore_pair_sums *sums) {
  return sums->information.m[0][0] + sums->information.m[1][1] + sums->information.m[2][2];
}

// Pairs further apart than `scale_m` count less and less.
bore_pair_sums bore_pairing_sum(const bore_work *work, const bore_pairing *pairing,
                                bore_pose target_from_source, double scale_m);

// The same for each of up to `most` compact regions of the source. Returns how many there are.
size_t bore_pairing_sum_regions(const bore_work *work, const bore_pairing *pairing,
                                bore_pose target_from_source, double scale_m, size_t most,
                                bore_pair_sums *regions);

bore_pair_sums bore_pair_sums_total(const bore_pair_sums *parts, size_t count);

typedef struct {
  size_t count;
  bore_vec3 sum;  // Of the paired probes, in the source's frame.
  double square_sum;
} bore_pair_spread;

BORE_DECLARE_KERNEL(bore_pair_spread, bore_find_partners,
                    (const bore_pairing *pairing, const bore_pose *target_from_source,
                     float reach_m, bore_chunk blocks));
BORE_DECLARE_KERNEL(void, bore_sum_pairs,
                    (const bore_pairing *pairing, const bore_pose *target_from_source,
                     float scale_m, bore_chunk blocks, bore_pair_sums *sums));

#endif
