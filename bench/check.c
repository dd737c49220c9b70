// Runs the monitor on simulated data. For each seed it prints the delays to the first alarm and to
// the right name, how many findings accuse, the error of the change, its limit, and the CPU
// seconds.
//     check SENSOR|none ASPECT SIZE AT_S END_S SEEDS
#include <boresight/sim_check.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static bore_check_result result;

static bool run_seed(const bore_check_scene *scene, double end_s, uint64_t seed) {
  bore_check_run *run;
  bore_monitor *monitor;
  if (bore_check_run_create(scene, seed, &run, NULL) != BORE_OK) return false;
  const bore_rig *rig = bore_check_run_rig(run);
  if (bore_monitor_create(rig, &monitor, NULL) != BORE_OK) return false;
  const size_t sensor =
      scene->sensor ? (size_t)(bore_rig_find(rig, scene->sensor) - rig->sensors) : 0;
  const bore_finding *finding = &result.sensors[sensor].findings[scene->aspect];
  double named_s = NAN;
  const clock_t start = clock();
  for (int half = 1; half <= 2 * end_s; half++) {
    for (bore_check_sample sample; bore_check_run_next(run, half / 2.0, &sample);)
      bore_monitor_add(monitor, &sample, NULL);
    bore_monitor_result(monitor, &result);
    if (finding->state == BORE_DRIFTED) named_s = fmin(named_s, result.duration_s);
  }
  size_t accused = 0;
  for (size_t s = 0; s < result.sensor_count; s++) {
    for (int k = 0; k < BORE_ASPECTS; k++)
      accused += result.sensors[s].findings[k].state > BORE_HOLDS;
  }
  const bore_vec3 truth = bore_check_run_change(run), found = finding->change;
  const double error = hypot(hypot(found.x - truth.x, found.y - truth.y), found.z - truth.z);
  printf("%g %g %zu %g %g %g\n", result.first_alarm_s - scene->at_s, named_s - scene->at_s, accused,
         error, finding->limit, (double)(clock() - start) / CLOCKS_PER_SEC);
  bore_monitor_destroy(monitor);
  bore_check_run_destroy(run);
  return true;
}

int main(int argc, char **argv) {
  if (argc != 7) return 2;
  const bore_check_scene scene = {.is_parked = strncmp(argv[1], "lidar", 5) == 0,
                                  .sensor = strcmp(argv[1], "none") != 0 ? argv[1] : NULL,
                                  .aspect = (bore_aspect)strtol(argv[2], NULL, 10),
                                  .size = strtod(argv[3], NULL),
                                  .at_s = strtod(argv[4], NULL)};
  for (uint64_t seed = 1; seed <= strtoull(argv[6], NULL, 10); seed++) {
    if (!run_seed(&scene, strtod(argv[5], NULL), seed)) return 1;
  }
  return 0;
}
