#include "calib/lidar/turns.h"

#include <string.h>

#include "calib/lidar/chart.h"
#include "calib/lidar/probes.h"
#include "math/quantile.h"
#include "math/vec3.h"

bool bore_turn_grid_build(bore_work *work, const bore_evidence *evidence, bore_pose guess,
                          bore_turn_grid *grid) {
  *grid = (bore_turn_grid){.simd = work->simd};
  for (size_t patch = 0; patch < BORE_PATCHES; patch++) {
    if (evidence->patch_starts[patch] == evidence->patch_starts[patch + 1]) continue;
    grid->scores[patch] = bore_arena_take_zeros(work->arena, BORE_CUES, sizeof(float[BORE_TURNS]));
  }
  grid->totals = bore_arena_take_zeros(work->arena, BORE_CUES, sizeof(float[BORE_TURNS]));
  grid->blended = BORE_NEW(work->arena, float, BORE_TURNS);
  grid->scratch = BORE_NEW(work->arena, double, BORE_TURNS);
  if (work->arena->exhausted || !bore_score_turns(work, evidence, guess, grid)) return false;
  for (size_t patch = 0; patch < BORE_PATCHES; patch++) {
    for (bore_cue cue = 0; grid->scores[patch] && cue < BORE_CUES; cue++) {
      BORE_KERNEL(grid->simd, bore_add_scores)
      (1, grid->scores[patch][cue], BORE_TURNS, grid->totals[cue]);
    }
  }
  return true;
}

bore_vec3 bore_turn_at(size_t index) {
  const int pan = (int)index % BORE_TURN_SIDE, tilt = (int)index / BORE_TURN_SIDE % BORE_TURN_SIDE;
  const int roll = (int)index / BORE_TURN_SLAB;
  const double middle = BORE_TURN_REACH - 0.5;
  return bore_scale(BORE_TURN_STEP_RAD,
                    (bore_vec3){tilt - middle, pan - middle, 2 * roll - BORE_TURN_REACH});
}

static size_t highest(const bore_turn_grid *grid, const float *scores, size_t count) {
  return BORE_KERNEL(grid->simd, bore_highest_score)(scores, count);
}

size_t bore_turn_grid_blend(const bore_turn_grid *grid, const double cues[BORE_CUES]) {
  memset(grid->blended, 0, BORE_TURNS * sizeof *grid->blended);
  for (bore_cue cue = 0; cue < BORE_CUES; cue++) {
    BORE_KERNEL(grid->simd, bore_add_scores)
    ((float)cues[cue], grid->totals[cue], BORE_TURNS, grid->blended);
  }
  return highest(grid, grid->blended, BORE_TURNS);
}

static void blend_slab(const bore_turn_grid *grid, const bore_blend *blend, size_t first,
                       float slab[BORE_TURN_SLAB]) {
  memset(slab, 0, BORE_TURN_SLAB * sizeof *slab);
  for (size_t patch = 0; patch < BORE_PATCHES; patch++) {
    if (!grid->scores[patch] || blend->skips[patch]) continue;
    for (bore_cue cue = 0; cue < BORE_CUES; cue++) {
      BORE_KERNEL(grid->simd, bore_add_scores)
      ((float)blend->cues[cue], grid->scores[patch][cue] + first, BORE_TURN_SLAB, slab);
    }
  }
}

// A slab at a time, as its scores stay in the cache for all halves.
void bore_turn_grid_split(const bore_turn_grid *grid, const bore_blend halves[BORE_HALVES],
                          size_t peaks[BORE_HALVES]) {
  float heights[BORE_HALVES];
  _Alignas(64) float slab[BORE_TURN_SLAB];
  for (size_t first = 0; first < BORE_TURNS; first += BORE_TURN_SLAB) {
    for (size_t half = 0; half < BORE_HALVES; half++) {
      if (half % 2 == 0) {
        blend_slab(grid, halves + half, first, slab);
      } else {
        for (size_t i = 0; i < BORE_TURN_SLAB; i++) slab[i] = grid->blended[first + i] - slab[i];
      }
      const size_t peak = highest(grid, slab, BORE_TURN_SLAB);
      if (first > 0 && slab[peak] <= heights[half]) continue;
      heights[half] = slab[peak];
      peaks[half] = first + peak;
    }
  }
}

bore_chance bore_turn_grid_chance(const bore_turn_grid *grid) {
  for (size_t i = 0; i < BORE_TURNS; i++) grid->scratch[i] = grid->blended[i];
  const double usual = bore_quantile(grid->scratch, BORE_TURNS, 0.5);
  const double one_above = bore_quantile(grid->scratch, BORE_TURNS, 0.841);
  return (bore_chance){usual, one_above - usual};
}

size_t bore_turn_grid_take_peak(const bore_turn_grid *grid, double radius_rad) {
  const size_t peak = highest(grid, grid->blended, BORE_TURNS);
  const bore_vec3 turn = bore_turn_at(peak);
  for (size_t first = 0; first < BORE_TURNS; first += BORE_TURN_SLAB) {
    if (fabs(bore_turn_at(first).z - turn.z) >= radius_rad) continue;
    for (size_t i = first; i < first + BORE_TURN_SLAB; i++) {
      if (bore_distance(bore_turn_at(i), turn) < radius_rad) grid->blended[i] = -INFINITY;
    }
  }
  return peak;
}
