#include "calib/lidar/sweep.h"

#include "calib/lidar/panorama.h"
#include "cloud/points.h"

static const double LEAST_CELL_RAD = 3e-3;  // Bounds the grid, and the search across empty cells.
static const double NEAREST_M = 0.1, FARTHEST_M = 1e4;
enum { MOST_PER_CELL = 8 };  // More come from a sensor that stood still for many turns.

typedef struct {
  float azimuth, elevation;
} bearing;

static bool is_behind_a_wall(const bore_cone *cone, bore_vec3 point) {
  bool is_behind = false;
  for (int i = 0; i < 4; i++) is_behind |= bore_dot(cone->walls[i], point) < 0;
  return is_behind;
}

static size_t gather(const bore_points *points, bore_cone cone, bore_return *returns) {
  size_t count = 0;
  for (size_t i = 0; i < points->count; i++) {
    const bore_vec3 point = bore_point_at(points, i);
    if (is_behind_a_wall(&cone, point)) continue;
    const double range_m = bore_norm(point);
    if (!(range_m > NEAREST_M && range_m < FARTHEST_M)) continue;
    const bore_vec3 ray = bore_scale(1 / range_m, point);
    if (bore_dot(ray, cone.axis) < cone.cosine) continue;
    returns[count++] = (bore_return){.ray = ray, .range_m = range_m, .row = (uint32_t)i};
  }
  return count;
}

// The pole is z, but for a sensor that looks along z.
static void take_bearings(const bore_return *returns, size_t count, bearing *bearings) {
  double along_z = 0;
  for (size_t i = 0; i < count; i++) along_z += returns[i].ray.z * returns[i].ray.z;
  const bool looks_along_z = along_z > 0.6 * (double)count;
  for (size_t i = 0; i < count; i++) {
    const bore_vec3 seen = returns[i].ray;
    const bore_vec3 ray = looks_along_z ? (bore_vec3){seen.z, -seen.x, -seen.y} : seen;
    bearings[i] = (bearing){atan2f((float)ray.y, (float)ray.x), asinf((float)ray.z)};
  }
}

// About one return to a cell.
static bore_panorama lay_out(const bearing *bearings, size_t count, bore_cone cone) {
  float lowest = bearings[0].elevation, highest = lowest;
  for (size_t i = 0; i < count; i++) {
    if (bearings[i].elevation < lowest) lowest = bearings[i].elevation;
    if (bearings[i].elevation > highest) highest = bearings[i].elevation;
  }
  const double area = 2 * acos(cone.cosine) * (highest - lowest);
  const double cell_rad =
      fmin(fmax(sqrt(area / (double)count), LEAST_CELL_RAD), BORE_NEIGHBOUR_REACH_RAD);
  bore_panorama view = {.columns = (int)(2 * M_PI / cell_rad), .lowest_rad = lowest};
  view.cell_rad = (float)(2 * M_PI / view.columns);
  view.rows = (int)((highest - lowest) / view.cell_rad) + 1;
  return view;
}

static int cell_of(const bore_panorama *view, bearing at) {
  return bore_panorama_row(view, at.elevation) * view->columns +
         bore_panorama_column(view, at.azimuth);
}

// A counting sort, which leaves out what overfills a cell. Returns how many it kept.
static size_t fill(const bore_panorama *view, const bore_return *returns, const bearing *bearings,
                   size_t count, uint8_t *sizes) {
  const int cells = view->rows * view->columns;
  for (size_t i = 0; i < count; i++) {
    uint8_t *size = &sizes[cell_of(view, bearings[i])];
    *size += *size < MOST_PER_CELL;
  }
  view->starts[0] = 0;
  for (int cell = 0; cell < cells; cell++)
    view->starts[cell + 1] = view->starts[cell] + sizes[cell];
  for (size_t i = 0; i < count; i++) {
    const int cell = cell_of(view, bearings[i]);
    if (sizes[cell] == 0) continue;
    const uint32_t place = view->starts[cell] + --sizes[cell];
    view->returns[place] = returns[i];
    view->azimuths[place] = bearings[i].azimuth;
    view->elevations[place] = bearings[i].elevation;
  }
  return view->starts[cells];
}

bool bore_sweep_build(bore_work *work, const bore_points *points, bore_cone cone,
                      bore_sweep *sweep) {
  bore_return *returns = BORE_NEW(work->arena, bore_return, points->count);
  *sweep = (bore_sweep){.returns = returns};
  if (work->arena->exhausted) return false;
  const size_t count = gather(points, cone, returns);
  bearing *bearings = BORE_NEW(work->arena, bearing, count);
  if (count == 0 || work->arena->exhausted) return bore_work_continues(work);
  take_bearings(returns, count, bearings);

  bore_panorama view = lay_out(bearings, count, cone);
  const size_t cells = (size_t)view.rows * (size_t)view.columns;
  uint8_t *sizes = BORE_NEW_ZEROS(work->arena, uint8_t, cells);
  view.starts = BORE_NEW(work->arena, uint32_t, cells + 1);
  view.azimuths = BORE_NEW_ZEROS(work->arena, float, count + BORE_MAX_LANES);
  view.elevations = BORE_NEW_ZEROS(work->arena, float, count + BORE_MAX_LANES);
  view.returns = BORE_NEW(work->arena, bore_return, count);
  if (work->arena->exhausted) return false;
  *sweep = (bore_sweep){view.returns, fill(&view, returns, bearings, count, sizes)};
  return bore_work_loop(work, sweep->count, 4096, BORE_KERNEL(work->simd, bore_link_returns),
                        &view);
}
