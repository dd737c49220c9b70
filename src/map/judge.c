// How far frames contradict the map, judged by a sample of their returns. The map denies a return
// that floats in free space, or that was seen through a surface.
#include "base/random.h"
#include "base/sizes.h"
#include "map/frame.h"

enum { SAMPLES = 256, LEAST_JUDGED = SAMPLES / 4 };

static const double least_overlap = 0.05;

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

static verdict judge(const bore_map *map, const bore_witness *point) {
  const double range = bore_norm(point->offset);
  const double slack = 1.5 + 3 * point->sigma + BORE_POSE_SLACK_RAD * range;
  const bore_vec3 end = bore_add(point->sensor, point->offset);
  bore_vec3 axes[3] = {bore_unit(point->offset)};
  axes[1] = bore_perpendicular(axes[0]);
  axes[2] = bore_cross(axes[0], axes[1]);
  bool is_all_free = true;
  for (int k = 0; k < 3; k++) {
    const bore_vec3 start = bore_subtract(end, bore_scale(slack, axes[k]));
    const bore_map_hit hit = bore_cast_in_grid(map, start, axes[k], 2 * slack);
    if (hit.range_m < INFINITY) return CONFIRMED;
    is_all_free &= isinf(hit.unknown_m);
  }
  return is_all_free || is_behind_surface(map, point->sensor, axes, range, slack) ? DENIED : UNSEEN;
}

// Draws returns that mark a surface, at random: an even step could fall on one ring of a scan.
static size_t draw(const bore_local_frame *frame, size_t most, bore_witness *drawn) {
  bore_random random = {frame->map->totals.frames};
  size_t count = 0;
  for (size_t tries = 0; tries < 16 * most && count < most; tries++) {
    const bore_return *point = frame->returns + bore_random_index(&random, frame->count);
    if (!bore_marks_surface(frame, bore_range_of(point), point->sigma)) continue;
    drawn[count++] = (bore_witness){bore_sensor_in_map(frame), bore_offset_of(point), point->sigma};
  }
  return count;
}

static bore_agreement judge_all(const bore_map *map, const bore_witness *points, size_t count) {
  size_t counts[DENIED + 1] = {0};
  for (size_t i = 0; i < count; i++) counts[judge(map, points + i)]++;
  const double judged = (double)(counts[DENIED] + counts[CONFIRMED]);
  // A few points, where a frame barely overlaps the map, cannot speak for all of it.
  return (bore_agreement){(double)counts[DENIED] / fmax(judged, LEAST_JUDGED),
                          judged >= least_overlap * (double)count};
}

bore_agreement bore_judge_frame(const bore_local_frame *frame) {
  bore_witness points[SAMPLES];
  return judge_all(frame->map, points, draw(frame, SAMPLES, points));
}

double bore_conflict_in_hindsight(const bore_map *map) {
  return judge_all(map, map->witnesses, bore_min_size(map->offered, BORE_WITNESSES)).conflict;
}

// The witnesses are a reservoir (Vitter, 1985). A sensor that only turns is not isolated.
void bore_remember_frame(const bore_local_frame *frame, bool overlaps) {
  bore_map *map = frame->map;
  const bore_witness *points = map->offers;
  bore_random random = {~map->totals.frames};
  map->offer_count = draw(frame, BORE_OFFERS, map->offers);
  double reach = 0;
  for (size_t i = 0; i < map->offer_count; i++, map->offered++) {
    const size_t place =
        map->offered < BORE_WITNESSES ? map->offered : bore_random_index(&random, map->offered + 1);
    if (place < BORE_WITNESSES) map->witnesses[place] = points[i];
    reach = fmax(reach, bore_norm(points[i].offset));
  }
  const double step = bore_distance(bore_sensor_in_map(frame), map->last_sensor);
  map->totals.isolated += map->totals.frames > 0 && !overlaps && step > reach / 2;
  map->last_sensor = bore_sensor_in_map(frame);
}
