#include <boresight/sim_scan.h>

#include "math/pose.h"
#include "sim/waves.h"

static bore_vec3 with_noise(bore_vec3 point, double noise_m, bore_random *random) {
  return bore_add(point, bore_random_vector(random, noise_m));
}

bore_status bore_sim_matches(bore_scene scene, bore_scanner scanner, double wrong_share,
                             uint64_t seed, bore_scan_pair *pair) {
  const bore_scanner exact = {scanner.kind, scanner.rays, 0};
  const bore_status status = bore_sim_scan_pair(scene, exact, seed, pair);
  if (status != BORE_OK) return status;

  // The pair owns this memory, and each half has room for every ray.
  bore_vec3 *source = (bore_vec3 *)pair->source.points.data;
  bore_vec3 *target = (bore_vec3 *)pair->target.points.data;
  const size_t count = pair->target.points.count = pair->source.points.count;
  bore_random random = {~seed};
  for (size_t i = 0; i < count; i++) {
    const bool wrong = bore_random_between(&random, 0, 1) < wrong_share;
    const bore_vec3 seen = source[wrong ? bore_random_index(&random, count) : i];
    target[i] =
        with_noise(bore_transform(&pair->target_from_source, seen), scanner.noise_m, &random);
  }
  for (size_t i = 0; i < count; i++) source[i] = with_noise(source[i], scanner.noise_m, &random);
  return BORE_OK;
}
