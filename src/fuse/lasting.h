// Errors that stay the same from one observation to the next, and so do not average out: those of
// the mounts, and those that a landmark's pixels keep. The filter takes them as zero. This keeps
// track of their effects on its errors, for the covariance that it gives out.
#ifndef BORE_FUSE_LASTING_H
#define BORE_FUSE_LASTING_H

#include "fuse/timeline.h"

enum { BORE_DRAWS = 20, BORE_MOST_EFFECTS = BORE_DRAWS + 6 * BORE_MAX_STREAMS };

// All zeros is a start.
typedef struct {
  // First those of random draws of all landmarks' errors, as large as the noise. Then six for each
  // mount, of one sigma along each of its axes.
  double effects[BORE_MOST_EFFECTS][BORE_ERRORS];
  bool has_draws;

  size_t mount_count;
  struct {
    size_t stream;
    double axes[6][6];
  } mounts[BORE_MAX_STREAMS];

  // Each landmark's last whitened innovation, and sums over pairs of a last and a next one.
  struct {
    uint64_t key;
    float white[2];
  } last[BORE_ECHOES];
  double products, squares, pairs;
} bore_lasting_errors;

// The effects in use lie from the first up to the end.
static inline size_t bore_first_effect(const bore_lasting_errors *lasting) {
  return lasting->has_draws ? 0 : BORE_DRAWS;
}

static inline size_t bore_effects_end(const bore_lasting_errors *lasting) {
  return BORE_DRAWS + 6 * lasting->mount_count;
}

// Does nothing for a stream that it has.
void bore_lasting_add_mount(bore_lasting_errors *lasting, size_t stream,
                            const bore_mat6 *covariance);

// Comes before the filter's own update, while the mean of its errors is zero.
void bore_lasting_update(bore_lasting_errors *lasting, const bore_gaussian *errors,
                         const bore_entry *entry, const bore_measurement *measurement,
                         const bore_innovation *innovation);

typedef struct {
  double m[BORE_MOVING_ERRORS][BORE_ERRORS];
} bore_transition;

void bore_lasting_carry(bore_lasting_errors *lasting, const bore_transition *transition);

// Adds the effects to the covariances of a state that lies a transition ahead.
void bore_lasting_widen(const bore_lasting_errors *lasting, const bore_transition *transition,
                        bore_fused_state *state);

#endif
