#include "cloud/resolution.h"

#include "cloud/grid.h"
#include "cloud/lottery.h"

enum { SAMPLES_PER_VOXEL = 3, MAX_TRIALS = 8 };

static size_t count_filled(const bore_vec3 *sample, size_t count, bore_grid grid,
                           bore_cell_table *table) {
  bore_cell_table_clear(table, count);
  for (size_t i = 0; i < count; i++) {
    bore_grid_cell cell;
    if (bore_grid_locate(&grid, sample[i], &cell)) bore_cell_table_add(table, &cell);
  }
  return table->count;
}

bool bore_resolution_of(bore_work *work, const bore_points *points, size_t wanted,
                        bore_resolution *resolution) {
  const size_t most = SAMPLES_PER_VOXEL * wanted;
  const bore_arena_mark scratch = work->arena->top;
  bore_cell_table table = bore_cell_table_take(work->arena, most);
  bore_lottery drawn;
  if (!bore_draw_lottery(work, points, most, &drawn)) return false;

  // The first trial takes the cloud for a disc.
  const double goal = (double)drawn.count / SAMPLES_PER_VOXEL;
  *resolution = (bore_resolution){
      .voxel_m = drawn.bulk.radius_m,
      .filled = 2 * M_PI,
      .returns = (double)drawn.returns,
      .centre_m = drawn.bulk.centre_m,
  };
  for (int trial = 0; trial < MAX_TRIALS && resolution->voxel_m > 0; trial++) {
    resolution->voxel_m = bore_voxel_for_count(*resolution, goal);
    const bore_grid grid = bore_grid_near(resolution->centre_m, resolution->voxel_m);
    resolution->filled = (double)count_filled(drawn.points, drawn.count, grid, &table);
    if (fabs(log(resolution->filled / goal)) < 0.2) break;
  }
  bore_arena_rewind(work->arena, scratch);
  return true;
}

double bore_voxel_for_count(bore_resolution resolution, double count) {
  return resolution.voxel_m * sqrt(resolution.filled / count);
}

double bore_common_voxel(double a_m, double b_m) {
  return fmin(sqrt(a_m * b_m), 2 * fmin(a_m, b_m));
}
