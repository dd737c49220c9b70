// What a filter's innovations say of the noise that it presumed. A smoother estimates each source
// of noise. Where the presumed sigma is right, those estimates are as large as the ones that it
// makes of random innovations, and the likelihood is at its top (Koopman and Shephard, 1992).
#ifndef BORE_FUSE_EVIDENCE_H
#define BORE_FUSE_EVIDENCE_H

#include "base/random.h"
#include "fuse/stage.h"

// The figures of the noise are the IMU's two densities, and then some of the observations' sigmas.
enum { BORE_GYRO_FIGURE, BORE_ACCEL_FIGURE, BORE_MOST_FIGURES = 2 * BORE_COLUMN_GROUP };

typedef struct {
  size_t count;
  size_t of_sigma[BORE_OBSERVATION_KINDS][BORE_NOISE_PARTS];  // One that no row uses may have any.
} bore_figure_places;

// The rest starts from zeros.
typedef struct {
  bore_figure_places places;
  double found[BORE_MOST_FIGURES];     // The sum of the squares of its sources, as estimated.
  double expected[BORE_MOST_FIGURES];  // The same, for random innovations.

  // Twice the information on the logarithms of the variances (Gilmour, Thompson and Cullis, 1995).
  double information[BORE_MOST_FIGURES][BORE_MOST_FIGURES];
  bore_random random;
} bore_evidence;

// The reader of a journal.
void bore_evidence_add(void *evidence, bore_stage *stages, size_t count);

#endif
