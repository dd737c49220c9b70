// A sharp map has more pairs of points that share a cell than a blurred one.
#include "map/timing.h"

#include "base/nanoseconds.h"
#include "base/sizes.h"
#include "math/pose.h"

static const double DELAYS_S[] = {0, -0.08, 0.08, -0.16, 0.16, -0.32, 0.32, -0.64, 0.64};
enum { DELAYS = BORE_COUNT_OF(DELAYS_S) };

static const double CLEAR_GAIN = 1.1, CLEAR_SIGMAS = 6;

void bore_time_last_frame(const bore_map *map, bore_pose world_from_body, int64_t stamp_ns,
                          bore_timed_frame *frame) {
  const bore_pose body_from_world = bore_pose_inverse(world_from_body);
  frame->stamp_ns = stamp_ns;
  frame->count = map->offer_count;
  for (size_t i = 0; i < frame->count; i++) {
    const bore_vec3 end = bore_add(map->offers[i].sensor, map->offers[i].offset);
    frame->points_m[i] = bore_transform(&body_from_world, bore_map_world_point(map, end));
  }
}

typedef struct {
  const bore_timed_frame *frame;
  bore_pose world_from_body[DELAYS];
} posed_frame;

// False unless there is a pose for each delay.
static bool find_poses(const bore_trajectory *path, posed_frame *posed) {
  for (size_t i = 0; i < DELAYS; i++) {
    const int64_t stamp_ns = bore_stamp_after(posed->frame->stamp_ns, DELAYS_S[i]);
    if (bore_trajectory_at(path, stamp_ns, &posed->world_from_body[i], NULL) != BORE_OK)
      return false;
  }
  return true;
}

// Frames from one place would pair up whatever the scene, so under no delay may two lie close.
static double least_move_m(const posed_frame *from, const posed_frame *to, double range_m) {
  double least = INFINITY;
  for (size_t i = 0; i < DELAYS; i++) {
    const bore_pose start = from->world_from_body[i];
    double motion[6];
    bore_pose_motion(start, to->world_from_body[i], start.translation, motion);
    least = fmin(least, bore_motion_size(motion, range_m));
  }
  return least;
}

static double usual_range_m(const bore_timed_frame *frames, size_t count) {
  double sum_m = 0, points = 0;
  for (const bore_timed_frame *frame = frames; frame < frames + count; frame++) {
    for (size_t i = 0; i < frame->count; i++) sum_m += bore_norm(frame->points_m[i]);
    points += (double)frame->count;
  }
  return sum_m / fmax(points, 1);
}

// The grid lies askew, as a wall along its faces would count by where it cuts them.
static double count_pairs(const posed_frame *posed, size_t count, size_t delay, double cell_m,
                          bore_cell_table *table) {
  const bore_mat3 askew = bore_rotation_from_vector((bore_vec3){0.7, -0.4, 0.3});
  const bore_vec3 centre_m = bore_mat3_apply(askew, posed->world_from_body->translation);
  const bore_grid grid = bore_grid_near(centre_m, cell_m);
  bore_cell_table_clear(table, count * BORE_OFFERS);
  for (const posed_frame *one = posed; one < posed + count; one++) {
    const bore_pose placing =
        bore_pose_compose((bore_pose){.rotation = askew}, one->world_from_body[delay]);
    for (size_t i = 0; i < one->frame->count; i++) {
      bore_grid_cell cell;
      if (bore_grid_locate(&grid, bore_transform(&placing, one->frame->points_m[i]), &cell))
        bore_cell_table_add(table, &cell);
    }
  }
  double pairs = 0;
  for (const bore_grid_cell *cell = table->cells; cell < table->cells + table->count; cell++)
    pairs += (double)(cell->count * (cell->count - 1)) / 2;
  return pairs;
}

double bore_find_map_delay_s(const bore_timed_frame *frames, size_t count,
                             const bore_trajectory *world_from_body, double voxel_m,
                             bore_arena *arena) {
  bore_trajectory path = *world_from_body;
  if (!path.max_gap_ns) path.max_gap_ns = bore_usual_gap_ns(path.stamps_ns, path.count);
  posed_frame *posed = BORE_NEW(arena, posed_frame, count);
  bore_cell_table table = bore_cell_table_take(arena, count * BORE_OFFERS);
  if (arena->exhausted) return 0;
  const double range_m = usual_range_m(frames, count);
  const double cell_m = fmax(voxel_m, BORE_POSE_SLACK_RAD * range_m);
  size_t kept = 0;
  for (const bore_timed_frame *frame = frames; frame < frames + count; frame++) {
    posed[kept].frame = frame;
    if (frame->count == 0 || !find_poses(&path, &posed[kept])) continue;
    kept += kept == 0 || least_move_m(&posed[kept - 1], &posed[kept], range_m) > cell_m;
  }
  if (kept == 0) return 0;

  const double as_given = count_pairs(posed, kept, 0, cell_m, &table);
  double most = CLEAR_GAIN * as_given + CLEAR_SIGMAS * sqrt(as_given + 10), delay_s = 0;
  for (size_t i = 1; i < DELAYS; i++) {
    const double pairs = count_pairs(posed, kept, i, cell_m, &table);
    if (pairs <= most) continue;
    most = pairs;
    delay_s = DELAYS_S[i];
  }
  return delay_s;
}
