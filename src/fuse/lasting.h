// Errors that stay the same from one observation to the next, and so do not average out: those of
// mounts and clocks, and those that a landmark's pixels keep. The filter takes them as zero. This
// keeps track of their effects on its errors, for the covariance that it gives out.
#ifndef BORE_FUSE_LASTING_H
#define BORE_FUSE_LASTING_H

#include "fuse/carry.h"
#include "fuse/timeline.h"

// Both are whole groups of columns.
enum { BORE_DRAWS = 24, BORE_MOST_EFFECTS = BORE_DRAWS + BORE_PLACEMENT_ERRORS * BORE_MAX_STREAMS };

// All zeros is a start.
typedef struct {
  // A column each. First those of random draws of all landmarks' errors, as large as the noise.
  // Then those of each placement: one sigma along each axis of its mount, and of its clock.
  double effects[BORE_ERRORS][BORE_MOST_EFFECTS];
  bool has_draws;

  size_t placement_count;
  struct {
    size_t stream;
    double axes[6][6], clock_sigma_s;
  } placements[BORE_MAX_STREAMS];

  // Each landmark's last whitened innovation, and sums over pairs of a last and a next one.
  struct {
    uint64_t key;
    float white[2];
  } last[BORE_ECHOES];
  double products, pairs;
  double shown;      // What the products would be, if all the noise were kept.
  double landmarks;  // How many there have been.
} bore_lasting_errors;

// Does nothing for a stream that it has.
void bore_lasting_add_placement(bore_lasting_errors *lasting, size_t stream,
                                const bore_placement_doubt *doubt);

// What each effect, and the error that causes it, would add to each row of a measurement.
typedef struct {
  double rows[6][BORE_MOST_EFFECTS];
} bore_shown_effects;

// Comes before the filter's own update, while the mean of its errors is zero.
void bore_lasting_update(bore_lasting_errors *lasting, const bore_gaussian *errors,
                         const bore_entry *entry, const bore_measurement *measurement,
                         const bore_innovation *innovation, bore_shown_effects *shown);

void bore_lasting_carry(bore_lasting_errors *lasting, bore_simd simd,
                        const bore_transition *transition);

// Has `change` rewrite the moving errors of each effect.
void bore_lasting_revise(bore_lasting_errors *lasting,
                         void (*change)(const void *context, double *errors), const void *context);

// Adds the effects to the covariances of a state that lies a transition ahead.
void bore_lasting_widen(const bore_lasting_errors *lasting, bore_simd simd,
                        const bore_transition *transition, bore_fused_state *state);

#endif
