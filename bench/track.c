// track CORNERS.csv CAMERA.yaml METHOD: prints the mean CPU seconds of a frame in the best of some
// runs, and then the CPU seconds of each frame of one more run.
#include <math.h>
#include <string.h>

#include "armor/steadiness.h"
#include "plates.h"
#include "timing.h"

// Returns the mean seconds of a frame. Reading the clock at every frame adds to them.
static double run(const timed_plates *input, const bore_track_options *options,
                  bool prints_frames) {
  const bore_track_table *table = &input->list.table;
  bore_tracker *tracker = NULL;
  if (bore_tracker_create(&input->camera, options, &tracker, NULL) != BORE_OK) exit(EXIT_FAILURE);
  bore_plate_estimate estimates[BORE_MOST_DETECTIONS];
  size_t frames = 0;
  const double start_s = cpu_time_s();
  for (size_t first = 0, end = 0; first < table->count; first = end, frames++) {
    end = bore_frame_end(table, first);
    const bore_track_frame frame = {table->stamps_ns[first], &table->world_from_gimbal[first],
                                    &table->detections[first], end - first};
    const double before_s = prints_frames ? cpu_time_s() : 0;
    if (bore_tracker_update(tracker, &frame, estimates, NULL) != BORE_OK) exit(EXIT_FAILURE);
    if (prints_frames) printf("%g\n", cpu_time_s() - before_s);
  }
  const double mean_s = (cpu_time_s() - start_s) / (double)frames;
  bore_tracker_destroy(tracker);
  return mean_s;
}

int main(int argc, char **argv) {
  const timed_plates input = read_timed_plates(argc, argv);
  bore_track_options options = bore_track_defaults();
  while (bore_track_method_name(options.method) &&
         strcmp(bore_track_method_name(options.method), argv[argc - 1]) != 0) {
    options.method++;
  }
  double best_s = INFINITY;
  for (int repeat = 0; repeat < 7; repeat++) best_s = fmin(best_s, run(&input, &options, false));
  printf("%g\n", best_s);
  run(&input, &options, true);
  bore_storage_destroy(input.list.storage);
  return 0;
}
