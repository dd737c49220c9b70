#include "calib/lidar/sweep.h"

#include "cloud/points.h"

static const double REACH_RAD = 0.09;       // Wider than any two rings lie apart.
static const double SAME_RAY_RAD = 3e-4;    // Nearer than this is a second echo, not a neighbour.
static const double LEAST_CELL_RAD = 3e-3;  // Bounds the grid, and the search across empty cells.
static const double NEAREST_M = 0.1, FARTHEST_M = 1e4;
enum { MOST_PER_CELL = 8 };  // More come from a sensor that stood still for many turns.

typedef struct {
  float azimuth, elevation;
} bearing;

// The returns sorted into rows of elevation and columns of azimuth.
typedef struct {
  int columns, rows;
  float cell_rad, lowest_rad;
  uint32_t *starts;
  bearing *bearings;
  bore_return *returns;
} panorama;

static size_t gather(const bore_points *points, bore_cone cone, bore_return *returns) {
  size_t count = 0;
  for (size_t i = 0; i < points->count; i++) {
    const bore_vec3 point = bore_point_at(points, i);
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
static panorama lay_out(const bearing *bearings, size_t count, bore_cone cone) {
  float lowest = bearings[0].elevation, highest = lowest;
  for (size_t i = 0; i < count; i++) {
    if (bearings[i].elevation < lowest) lowest = bearings[i].elevation;
    if (bearings[i].elevation > highest) highest = bearings[i].elevation;
  }
  const double area = 2 * acos(cone.cosine) * (highest - lowest);
  const double cell_rad = fmin(fmax(sqrt(area / (double)count), LEAST_CELL_RAD), REACH_RAD);
  panorama view = {.columns = (int)(2 * M_PI / cell_rad), .lowest_rad = lowest};
  view.cell_rad = (float)(2 * M_PI / view.columns);
  view.rows = (int)((highest - lowest) / view.cell_rad) + 1;
  return view;
}

static int column_of(const panorama *view, bearing at) {
  const int column = (int)((at.azimuth + (float)M_PI) / view->cell_rad);
  return column < view->columns ? column : view->columns - 1;
}

static int row_of(const panorama *view, bearing at) {
  return (int)((at.elevation - view->lowest_rad) / view->cell_rad);
}

static int cell_of(const panorama *view, bearing at) {
  return row_of(view, at) * view->columns + column_of(view, at);
}

// A counting sort, which leaves out what overfills a cell. Returns how many it kept.
static size_t fill(const panorama *view, const bore_return *returns, const bearing *bearings,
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
    view->bearings[place] = bearings[i];
  }
  return view->starts[cells];
}

typedef struct {
  bearing from;
  float squares[BORE_SIDES];
  uint32_t *next;
} search;

// A side is a narrow wedge, so that a ring which ends does not go on into the one above.
static void look_at(const panorama *view, uint32_t begin, uint32_t end, float turn_rad,
                    search *best) {
  for (uint32_t i = begin; i < end; i++) {
    const float left = view->bearings[i].azimuth + turn_rad - best->from.azimuth;
    const float up = view->bearings[i].elevation - best->from.elevation;
    const float square = left * left + up * up;
    const bool is_beside = fabsf(up) < 0.4F * fabsf(left);
    const int side = is_beside ? BORE_LEFT + (left < 0) : BORE_ABOVE + (up < 0);
    if (square >= best->squares[side] || square < SAME_RAY_RAD * SAME_RAY_RAD) continue;
    if (!is_beside && fabsf(left) > fabsf(up)) continue;
    best->squares[side] = square;
    best->next[side] = i;
  }
}

// The columns from `first` to `last` of a row, which may reach across the seam behind the sensor.
static void look_along(const panorama *view, int row, int first, int last, search *best) {
  if (row < 0 || row >= view->rows) return;
  const uint32_t *starts = view->starts + (ptrdiff_t)row * view->columns;
  const int columns = view->columns;
  const float turn = (float)(2 * M_PI);
  if (first < 0) look_at(view, starts[first + columns], starts[columns], -turn, best);
  if (last >= columns) look_at(view, starts[0], starts[last + 1 - columns], turn, best);
  look_at(view, starts[first < 0 ? 0 : first], starts[last < columns ? last + 1 : columns], 0,
          best);
}

// Widens a box of cells, along each axis for as long as a nearer neighbour may lie outside it.
static void link_return(const panorama *view, size_t index) {
  search best = {.from = view->bearings[index], .next = view->returns[index].next};
  for (int side = 0; side < BORE_SIDES; side++) {
    best.squares[side] = (float)(REACH_RAD * REACH_RAD);
    best.next[side] = BORE_NO_RETURN;
  }
  const int row = row_of(view, best.from), column = column_of(view, best.from);
  for (int step = 0; step <= 1; step++) {
    look_along(view, row + step, column - 1, column + 1, &best);
    if (step > 0) look_along(view, row - step, column - 1, column + 1, &best);
  }
  for (int step = 2;; step++) {
    const float seen_rad = (float)(step - 1) * view->cell_rad, seen = seen_rad * seen_rad;
    const bool above = best.squares[BORE_ABOVE] > seen, below = best.squares[BORE_BELOW] > seen;
    const bool beside = best.squares[BORE_LEFT] > seen || best.squares[BORE_RIGHT] > seen;
    if (!above && !below && !beside) return;
    if (above) look_along(view, row + step, column - 1, column + 1, &best);
    if (below) look_along(view, row - step, column - 1, column + 1, &best);
    if (!beside || (step & (step - 1)) != 0) continue;
    for (int up = -1; up <= 1; up++) {
      look_along(view, row + up, column - 2 * step, column + 2 * step, &best);
    }
  }
}

static void link_chunk(void *view, bore_chunk chunk) {
  for (size_t i = chunk.begin; i < chunk.end; i++) link_return(view, i);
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

  panorama view = lay_out(bearings, count, cone);
  const size_t cells = (size_t)view.rows * (size_t)view.columns;
  uint8_t *sizes = BORE_NEW_ZEROS(work->arena, uint8_t, cells);
  view.starts = BORE_NEW(work->arena, uint32_t, cells + 1);
  view.bearings = BORE_NEW(work->arena, bearing, count);
  view.returns = BORE_NEW(work->arena, bore_return, count);
  if (work->arena->exhausted) return false;
  *sweep = (bore_sweep){view.returns, fill(&view, returns, bearings, count, sizes)};
  return bore_work_loop(work, sweep->count, 4096, link_chunk, &view);
}
