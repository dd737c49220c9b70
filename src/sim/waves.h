// Smooth, irregular motion: a vector that is a sum of waves.
#ifndef BORE_SIM_WAVES_H
#define BORE_SIM_WAVES_H

#include <boresight/sim_streams.h>

#include "base/random.h"

enum { BORE_WAVES = 12 };

typedef struct {
  bore_vec3 amplitudes[BORE_WAVES];
  double hz[BORE_WAVES], phases[BORE_WAVES];
} bore_waves;

// Each coordinate is normal, with this deviation.
bore_vec3 bore_random_vector(bore_random *random, double sigma);

// As a rotation vector, they turn as a hand does, by about ten degrees.
bore_waves bore_random_waves(bore_turning_kind kind, bore_random *random);

bore_vec3 bore_waves_at(const bore_waves *waves, double time_s);

#endif
