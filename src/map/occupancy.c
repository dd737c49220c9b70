// Log-odds occupancy (Hornung and others, 2013). A frame changes each voxel once, and a hit
// outranks a miss. Of the rays that end in one voxel only the first is walked.
#include "map/marks.h"

// Rays that mark no surface keep their ends apart from the hits.
enum { CLEARING_KEY = 1 << 3 * BORE_FRAME_KEY_BITS, RAYS_PER_POLL = 4096 };

typedef struct {
  bore_spot spot;
  int odds;
} hit;

// Whether the voxel was not marked yet.
static bool mark(bore_marks *marks, bore_spot spot) {
  uint8_t *row = bore_marks_of(marks, spot.key, BORE_MARK_LINE(spot.key)) + spot.place / 8;
  const uint8_t bit = (uint8_t)(1 << spot.place % 8);
  if (*row & bit) return false;
  *row |= bit;
  return true;
}

// A hit counts by the chance that the surface lies in its voxel: the peak of the noise's density.
static int odds_of_hit(float sigma) {
  const float width = sqrtf(2 * (float)M_PI) * sigma;
  return width > 1 ? (int)(BORE_ODDS_HIT / width + 0.5F) : BORE_ODDS_HIT;
}

// How far a ray shows space to be free. A hit's own voxel covers some of its noise.
static float cleared_range(const bore_local_frame *frame, float range, float sigma, bool is_hit) {
  const float diagonal = sqrtf(3);
  const float margin = is_hit ? 2 * sigma - diagonal : 2 * sigma + diagonal;
  const float cleared = margin > 0 ? range - margin : range;
  return is_hit || cleared < frame->max_range ? cleared : frame->max_range;
}

static size_t walk_rays(const bore_local_frame *frame, bore_marks *ends, bore_marks *passed,
                        hit *hits) {
  size_t hit_count = 0;
  mark(passed, bore_spot_along(frame, frame->returns, 0));
  for (size_t i = 0; i < frame->count && !passed->failed; i++) {
    if (i % RAYS_PER_POLL == 0 && !bore_work_continues(frame->work)) break;
    const bore_return *point = frame->returns + i;
    const float range = bore_range_of(point);
    const bool is_hit = bore_marks_surface(frame, range, point->sigma);
    const float share = cleared_range(frame, range, point->sigma, is_hit) / range;
    if (!is_hit && !(share > 0)) continue;
    const bore_spot end = bore_spot_along(frame, point, is_hit ? 1 : share);
    if (!mark(ends, (bore_spot){is_hit ? end.key : end.key | CLEARING_KEY, end.place})) continue;
    if (is_hit) hits[hit_count++] = (hit){end, odds_of_hit(point->sigma)};
    if (!(share > 0)) continue;
    const float offset[3] = {share * point->offset[0], share * point->offset[1],
                             share * point->offset[2]};
    BORE_KERNEL(frame->work->simd, bore_mark_ray)(passed, frame->sensor, offset);
  }
  return hit_count;
}

bool bore_fuse_occupancy(const bore_local_frame *frame) {
  bore_marks *ends = bore_marks_take(frame);
  bore_marks *passed = bore_marks_take(frame);
  hit *hits = BORE_NEW(frame->work->arena, hit, frame->count);
  if (!bore_work_continues(frame->work)) return false;
  const size_t hit_count = walk_rays(frame, ends, passed, hits);
  for (size_t i = 0; i < hit_count; i++) {
    const bore_spot spot = hits[i].spot;
    uint8_t *bits = bore_marks_of(passed, spot.key, BORE_MARK_LINE(spot.key));
    bits[spot.place / 8] &= (uint8_t) ~(1 << spot.place % 8);
  }
  void **voxels = ends->failed ? NULL : bore_marks_reach_map(passed, frame);
  if (!voxels) return false;

  for (size_t i = 0; i < passed->table.count; i++) {
    BORE_KERNEL(frame->work->simd, bore_add_misses)(passed->table.blocks[i].data, voxels[i]);
  }
  for (size_t i = 0; i < hit_count; i++) {
    int8_t *odds = voxels[*bore_blocks_slot(&passed->table, hits[i].spot.key) - 1];
    const int sum = odds[hits[i].spot.place] + hits[i].odds;
    const int held = sum < BORE_ODDS_HIGH ? sum : BORE_ODDS_HIGH;
    odds[hits[i].spot.place] = (int8_t)(held ? held : 1);
  }
  return true;
}
