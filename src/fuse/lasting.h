// Errors that stay the same from one observation to the next, and so do not average out: those of
// the mounts, and those that a landmark's pixels keep. The filter takes them as zero. This keeps
// track of their effects on its errors, for the covariance that it gives out.
#ifndef BORE_FUSE_LASTING_H
#define BORE_FUSE_LASTING_H

#include "fuse/carry.h"
#include "fuse/timeline.h"

// Both are whole groups of columns.
enum { BORE_DRAWS = 24, BORE_MOST_EFFECTS = BORE_DRAWS + 6 * BORE_MAX_STREAMS };

// All zeros is a start.
typedef struct {
  // A column each. First those of random draws of all landmarks' errors, as large as the noise.
  // Then six for each mount, of one sigma along each of its axes.
  double effects[BORE_ERRORS][BORE_MOST_EFFECTS];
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
  double products, pairs;
  double shown;      // What the products would be, if all the noise were kept.
  double landmarks;  // How many there have been.
} bore_lasting_errors;

// Does nothing for a stream that it has.
void bore_lasting_add_mount(bore_lasting_errors *lasting, size_t stream,
                            const bore_mat6 *covariance);

// Comes before the filter's own update, while the mean of its errors is zero.
void bore_lasting_update(bore_lasting_errors *lasting, const bore_gaussian *errors,
                         const bore_entry *entry, const bore_measurement *measurement,
                         const bore_innovation *innovation);

void bore_lasting_carry(bore_lasting_errors *lasting, bore_simd simd,
                        const bore_transition *transition);

// Has `change` rewrite the moving errors of each effect.
void bore_lasting_revise(bore_lasting_errors *lasting,
                         void (*change)(const void *context, double *errors), const void *context);

// Adds the effects to the covariances of a state that lies a transition ahead.
void bore_lasting_widen(const bore_lasting_errors *lasting, bore_simd simd,
                        const bore_transition *transition, bore_fused_state *state);

#endif
