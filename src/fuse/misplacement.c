#include "fuse/misplacement.h"

#include <math.h>
#include <string.h>

#include "base/sizes.h"
#include "math/cholesky.h"
#include "math/mat3.h"

enum { EACH = BORE_PLACEMENT_ERRORS, SHIFT = BORE_MOUNT_SHIFT, TURN = BORE_MOUNT_TURN };
enum { CLOCK = BORE_CLOCK_SHIFT };

// The presumed sigmas of any placement: in metres, radians and seconds.
static const double UNITS[EACH] = {0.2, 0.2, 0.2, 0.1, 0.1, 0.1, 0.05};

// Chance passes these chi-squares once in 1,000 times.
static const double VECTOR_GATE = 16.3, CLOCK_GATE = 10.8;

// The traces are those of small errors, so an estimate may be off by this share of its size.
static const double ROUGHNESS = 0.2;

bore_traces bore_traces_start(bore_arena *arena, const bore_timeline *timeline) {
  const size_t size = EACH * timeline->stream_count;
  const size_t stride = bore_round_up(size, BORE_COLUMN_GROUP);
  bore_traces traces = {size, .normal = BORE_NEW(arena, double, size *size)};
  traces.pull = BORE_NEW(arena, double, size);
  traces.effects = (bore_columns){BORE_NEW(arena, double, stride *BORE_ERRORS), stride, size};
  for (size_t i = 0; !arena->exhausted && i < size; i++) {
    for (size_t j = 0; j < size; j++) traces.normal[i * size + j] = i == j;
    traces.pull[i] = 0;
  }
  return traces;
}

static void add_update(bore_traces *traces, bore_simd simd, const bore_update_map *update) {
  const size_t size = traces->size;
  double shown[6][BORE_MOST_PLACEMENT_ERRORS];
  for (size_t r = 0; r < update->rows; r++) {
    memset(shown[r], 0, traces->effects.stride * sizeof(double));
    for (size_t k = 0; k < EACH; k++)
      shown[r][EACH * update->stream + k] = UNITS[k] * update->others[r][BORE_BY_PLACEMENT + k];
  }
  bore_update_correct(update, simd, traces->effects,
                      (bore_columns){(double *)shown, BORE_MOST_PLACEMENT_ERRORS, size});
  for (size_t r = 0; update->is_settled && r < update->rows; r++) {
    double innovation = update->innovation[r];
    for (size_t first = TURN; first < size; first += EACH)
      innovation -= bore_dot(bore_vec3_from(shown[r] + first), traces->imu_turn_rad) / UNITS[TURN];
    for (size_t i = 0; i < size; i++) {
      traces->pull[i] += shown[r][i] * innovation;
      for (size_t j = 0; j <= i; j++) traces->normal[i * size + j] += shown[r][i] * shown[r][j];
    }
  }
}

void bore_traces_add(void *traces, bore_stage *stages, size_t count) {
  const bore_columns effects = ((bore_traces *)traces)->effects;
  const bore_simd simd = bore_simd_widest();
  for (const bore_stage *stage = stages; stage < stages + count; stage++) {
    if (stage->kind == BORE_STAGE_START) {
      memset(effects.values, 0, effects.stride * BORE_ERRORS * sizeof(double));
    } else if (stage->kind == BORE_STAGE_LEG) {
      bore_leg_carry(&stage->leg, simd, effects);
    } else if (stage->update.is_used) {
      add_update(traces, simd, &stage->update);
    }
  }
}

// One stream's estimated errors, and the corner of their covariance.
typedef struct {
  const double *errors, *covariance;
  size_t stride;
} finding;

// The mount's shift or its turn.
typedef struct {
  size_t first;
  bore_vec3 error;
  bore_mat3 unsure;
  bool stands_out;  // From chance, and from the rig's own doubt.
} part;

static part part_of(finding found, size_t first, const bore_mat6 *doubt) {
  const double unit = UNITS[first];
  part own = {first, .error = bore_scale(unit, bore_vec3_from(found.errors + first))};
  bore_mat3 allowed;
  for (size_t i = 0; i < 3; i++) {
    for (size_t j = 0; j < 3; j++) {
      own.unsure.m[i][j] = unit * unit * found.covariance[(first + i) * found.stride + first + j];
      allowed.m[i][j] = own.unsure.m[i][j] + doubt->m[first + i][first + j];
    }
  }
  const bore_vec3 weighted = bore_mat3_apply(bore_mat3_symmetric_inverse(allowed), own.error);
  own.stands_out = bore_dot(own.error, weighted) > VECTOR_GATE;
  return own;
}

// What the motion does not show of a part is taken to be no larger than what it shows.
static void widen_mount(const part *own, bore_mat6 *doubt) {
  const double square = bore_dot(own->error, own->error);
  const double share = fmin(1, square / bore_mat3_trace(own->unsure));
  const bore_mat3 added =
      bore_mat3_add(bore_mat3_outer(own->error, own->error), share, own->unsure);
  for (size_t i = 0; i < 3; i++) {
    for (size_t j = 0; j < 3; j++) doubt->m[own->first + i][own->first + j] += added.m[i][j];
    doubt->m[own->first + i][own->first + i] += ROUGHNESS * ROUGHNESS * square;
  }
}

static double widen_clock(finding found, double *sigma_s) {
  const double unit_s = UNITS[CLOCK], error_s = unit_s * found.errors[CLOCK];
  const double variance =
      *sigma_s * *sigma_s + unit_s * unit_s * found.covariance[CLOCK * found.stride + CLOCK];
  if (!(error_s * error_s > CLOCK_GATE * variance)) return 0;
  *sigma_s = sqrt(error_s * error_s + variance);
  return error_s;
}

void bore_traces_conclude(bore_traces *traces, bore_arena *arena, bore_timeline *timeline) {
  const size_t size = traces->size;
  double *covariance = BORE_NEW(arena, double, size *size);
  if (!covariance || !bore_cholesky_factor(size, traces->normal)) return;
  bore_cholesky_solve(size, traces->normal, traces->pull);
  bore_cholesky_invert(size, traces->normal, covariance);
  for (size_t first = 0; first < size; first += EACH) {
    const finding found = {traces->pull + first, covariance + first * size + first, size};
    bore_stream *stream = &timeline->streams[first / EACH];
    bore_placement_doubt *doubt = &stream->placement.doubt;
    bore_stream_health *health = &stream->health;
    const part shift = part_of(found, SHIFT, &doubt->mount);
    const part turn = part_of(found, TURN, &doubt->mount);
    if (shift.stands_out || turn.stands_out) {
      widen_mount(&shift, &doubt->mount);
      widen_mount(&turn, &doubt->mount);
    }
    health->mount_error_m = shift.stands_out ? bore_norm(shift.error) : 0;
    health->mount_error_rad = turn.stands_out ? bore_norm(turn.error) : 0;
    health->clock_error_s = widen_clock(found, &doubt->clock_sigma_s);
  }
}
