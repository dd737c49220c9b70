#include "sim/waves.h"

#include "math/vec3.h"

bore_vec3 bore_random_vector(bore_random *random, double sigma) {
  const double x = bore_random_normal(random), y = bore_random_normal(random);
  return bore_scale(sigma, (bore_vec3){x, y, bore_random_normal(random)});
}

bore_waves bore_random_waves(bore_turning_kind kind, bore_random *random) {
  const double period_s = 4;
  bore_waves waves;
  for (size_t w = 0; w < BORE_WAVES; w++) {
    const double hz = bore_random_between(random, 0.1, 1.2);
    waves.hz[w] = kind == BORE_TURNING_REPEATING ? ceil(hz * period_s) / period_s : hz;
    waves.phases[w] = bore_random_between(random, 0, 2 * M_PI);
    const bore_vec3 amplitude =
        bore_random_vector(random, kind == BORE_TURNING_NONE ? 0 : 0.05 / (0.2 + hz));
    waves.amplitudes[w] =
        kind == BORE_TURNING_ONE_AXIS ? (bore_vec3){0, 0, amplitude.z} : amplitude;
  }
  return waves;
}

bore_vec3 bore_waves_at(const bore_waves *waves, double time_s) {
  bore_vec3 vector = {0, 0, 0};
  for (size_t w = 0; w < BORE_WAVES; w++) {
    const double swing = sin(2 * M_PI * waves->hz[w] * time_s + waves->phases[w]);
    vector = bore_add(vector, bore_scale(swing, waves->amplitudes[w]));
  }
  return vector;
}
