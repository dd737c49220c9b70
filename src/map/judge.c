// How far a frame contradicts the map, judged by a sample of its returns. The map denies a return
// that floats in free space, or that was seen through a surface.
#include "base/random.h"
#include "map/frame.h"

enum { SAMPLES = 256, LEAST_JUDGED = SAMPLES / 4 };

static const double pose_slack_rad = 0.02;  // What a good pose may be off by.

typedef enum { UNSEEN, CONFIRMED, DENIED } verdict;

// Five parallel rays must all be stopped, so one that grazes a floor or an edge is not.
static bool is_behind_surface(const bore_map *map, bore_vec3 sensor, const bore_vec3 axes[3],
                              double range, double slack) {
  static const int sides[5][2] = {{0, 0}, {1, 0}, {-1, 0}, {0, 1}, {0, -1}};
  for (int i = 0; i < 5; i++) {
    const bore_vec3 aside = bore_add(bore_scale(sides[i][0] * slack, axes[1]),
                                     bore_scale(sides[i][1] * slack, axes[2]));
    if (isinf(bore_cast_in_grid(map, bore_add(sensor, aside), axes[0], range - slack).range_m)) {
      return false;
    }
  }
  return true;
}

static verdict judge(const bore_map *map, bore_vec3 sensor, const bore_return *point) {
  const double range = bore_range_of(point);
  const double slack = 1.5 + 3 * point->sigma + pose_slack_rad * range;
  const bore_vec3 end = bore_add(sensor, bore_offset_of(point));
  bore_vec3 axes[3] = {bore_unit(bore_offset_of(point))};
  axes[1] = bore_perpendicular(axes[0]);
  axes[2] = bore_cross(axes[0], axes[1]);
  bool is_all_free = true;
  for (int k = 0; k < 3; k++) {
    const bore_vec3 start = bore_subtract(end, bore_scale(slack, axes[k]));
    const bore_map_hit hit = bore_cast_in_grid(map, start, axes[k], 2 * slack);
    if (hit.range_m < INFINITY) return CONFIRMED;
    is_all_free &= isinf(hit.unknown_m);
  }
  return is_all_free || is_behind_surface(map, sensor, axes, range, slack) ? DENIED : UNSEEN;
}

double bore_conflict_of(const bore_local_frame *frame) {
  size_t counts[DENIED + 1] = {0};
  bore_random random = {0};  // An even step could fall on one ring of a scan.
  for (size_t tries = 0, judged = 0; tries < 16 * SAMPLES && judged < SAMPLES; tries++) {
    const bore_return *point = frame->returns + bore_random_index(&random, frame->count);
    if (!bore_marks_surface(frame, bore_range_of(point), point->sigma)) continue;
    counts[judge(frame->map, bore_sensor_in_map(frame), point)]++;
    judged++;
  }
  // A few points, where a frame barely overlaps the map, cannot speak for all of it.
  return (double)counts[DENIED] / fmax((double)(counts[DENIED] + counts[CONFIRMED]), LEAST_JUDGED);
}
