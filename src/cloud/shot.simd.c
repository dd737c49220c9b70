// The ball around a point is cut into 32 volumes along the axes of a frame that its neighbours fix.
// Each volume has a histogram of the cosine between their normals and the frame's z axis.
#include "cloud/shot.h"

#include "cloud/walk.h"
#include "math/eigen.h"

enum { FEWEST_NEIGHBOURS = 5 };

// A row is an array [SECTORS][SHELLS][HALVES][COSINES], as in the authors' implementation.
enum { SECTORS = 8, SHELLS = 2, HALVES = 2, COSINES = 11, DIMENSIONS = 4 };
enum { HALF_STRIDE = COSINES, SHELL_STRIDE = HALVES * HALF_STRIDE };
enum { SECTOR_STRIDE = SHELLS * SHELL_STRIDE };

typedef struct {
  bore_lanes3 x, y, z;
} frames;

// The scatter of the neighbours about each point, with more weight on the near ones.
BORE_INLINE bore_symmetric3 scatter_about(const bore_shot_job *job, bore_lanes3 points) {
  bore_symmetric3 scatter = {0};
  bore_ball ball;
  bore_ball_start(&ball, &job->surface->tree, points, bore_splat(job->radius_m * job->radius_m));
  for (bore_neighbour other; bore_ball_next(&ball, &other);) {
    const bore_floats nearness = 1 - bore_sqrt(other.square_distance) * (1 / job->radius_m);
    bore_add_outer3(&scatter, bore_scale3(bore_where(other.inside, nearness), other.offset),
                    other.offset);
  }
  return scatter;
}

BORE_INLINE void set_lane(bore_lanes3 *vectors, int lane, const double vector[3]) {
  vectors->x[lane] = (float)vector[0];
  vectors->y[lane] = (float)vector[1];
  vectors->z[lane] = (float)vector[2];
}

// Sets x along the most scatter and z along the least. On a flat patch the two larger eigenvalues
// are nearly equal, and a closed form in single precision would not tell their vectors apart.
BORE_INLINE frames principal_axes(bore_symmetric3 a) {
  frames axes = {0};
  for (int lane = 0; lane < BORE_LANES; lane++) {
    const bore_eigen3 eigen = bore_mat3_eigen((bore_mat3){{{a.xx[lane], a.xy[lane], a.xz[lane]},
                                                           {a.xy[lane], a.yy[lane], a.yz[lane]},
                                                           {a.xz[lane], a.yz[lane], a.zz[lane]}}});
    set_lane(&axes.x, lane, eigen.vectors.m[2]);
    set_lane(&axes.z, lane, eigen.vectors.m[0]);
  }
  return axes;
}

// Which side of an axis the neighbours lie on.
typedef struct {
  bore_floats majority, sum;
} ballot;

BORE_INLINE void cast(ballot *votes, bore_lanes3 axis, const bore_neighbour *other) {
  const bore_floats along = bore_dot3(axis, other->offset);
  votes->majority += bore_where(other->inside, bore_times_sign(bore_splat(1), along));
  votes->sum += bore_where(other->inside, along);
}

// The axis, turned toward most of the neighbours or, in a tie, toward their mean.
BORE_INLINE bore_lanes3 elected(bore_lanes3 axis, ballot votes) {
  return bore_times_sign3(axis, bore_select(votes.majority != 0, votes.majority, votes.sum));
}

// Completes the frames, and returns the lanes that have enough neighbours for one.
BORE_INLINE bore_ints choose_signs(const bore_shot_job *job, bore_lanes3 points, frames *axes) {
  ballot for_x = {0}, for_z = {0};
  bore_ints neighbours = {0};
  bore_ball ball;
  bore_ball_start(&ball, &job->surface->tree, points, bore_splat(job->radius_m * job->radius_m));
  for (bore_neighbour other; bore_ball_next(&ball, &other);) {
    cast(&for_x, axes->x, &other);
    cast(&for_z, axes->z, &other);
    neighbours -= other.inside;
  }
  axes->x = elected(axes->x, for_x);
  axes->z = elected(axes->z, for_z);
  axes->y = bore_cross3(axes->z, axes->x);
  return neighbours >= FEWEST_NEIGHBOURS;
}

// atan2(y, x) in eighths of a turn, to 1e-5 (Abramowitz and Stegun, 4.4.47).
BORE_INLINE bore_floats eighths_of_turn(bore_floats y, bore_floats x) {
  const bore_floats low = bore_min(bore_abs(x), bore_abs(y));
  const bore_floats high = bore_max(bore_abs(x), bore_abs(y));
  const bore_floats tangent = low / (high + FLT_MIN), square = tangent * tangent;
  const bore_floats tail = 0.1801410F + square * (-0.0851330F + square * 0.0208351F);
  const bore_floats radians = tangent * (0.9998660F + square * (-0.3302995F + square * tail));
  const bore_floats in_octant = (float)(4 / M_PI) * radians;
  const bore_floats in_quadrant = bore_select(bore_abs(y) > bore_abs(x), 2 - in_octant, in_octant);
  return bore_times_sign(bore_select(x < 0, 4 - in_quadrant, in_quadrant), y);
}

// Along each dimension, a neighbour shares one vote between its own bin and the next nearest.
typedef struct {
  bore_ints bin, steps[DIMENSIONS];  // The next nearest bins lie these steps from its own.
  bore_floats own_share, shares[DIMENSIONS];
} votes;

// `place` runs from 0 to `bins`. Past the middle of the first or the last bin a share is lost,
// unless the dimension is a circle.
BORE_INLINE void share_out(votes *vote, int dimension, bore_floats place, int bins, int stride,
                           bool is_circle) {
  const bore_floats within = bore_min(bore_max(place, bore_splat(0)), bore_splat((float)bins - 1));
  const bore_ints own = __builtin_convertvector(within, bore_ints);
  const bore_floats off_centre = place - 0.5F - __builtin_convertvector(own, bore_floats);
  const bore_ints next = own + ((off_centre < 0) | 1);
  const bore_ints past_end = (next < 0) | (next >= bins);
  const bore_floats share = bore_abs(off_centre);
  vote->bin += own * stride;
  vote->own_share += 1 - share;
  vote->steps[dimension] = (bore_select_ints(past_end, bins - 1 - own, next) - own) * stride;
  vote->shares[dimension] = is_circle ? share : bore_where(~past_end, share);
}

BORE_INLINE votes votes_of(const frames *axes, const bore_neighbour *other, bore_lanes3 normal,
                           float radius_m) {
  const bore_floats x = bore_dot3(axes->x, other->offset), y = bore_dot3(axes->y, other->offset);
  const bore_floats z = bore_dot3(axes->z, other->offset);
  const bore_floats azimuth = 4 + eighths_of_turn(y, x);
  const bore_floats range = bore_sqrt(other->square_distance) * (SHELLS / radius_m);
  const bore_floats elevation = 1 + 0.5F * eighths_of_turn(z, bore_sqrt(x * x + y * y));
  const bore_floats cosine = 0.5F * (COSINES + (COSINES - 1) * bore_dot3(axes->z, normal));
  votes vote = {0};
  share_out(&vote, 0, azimuth, SECTORS, SECTOR_STRIDE, true);
  share_out(&vote, 1, range, SHELLS, SHELL_STRIDE, false);
  share_out(&vote, 2, elevation, HALVES, HALF_STRIDE, false);
  share_out(&vote, 3, cosine, COSINES, 1, false);
  return vote;
}

BORE_INLINE void add_votes(const bore_shot_job *job, bore_lanes3 points, const frames *axes,
                           bore_ints has_frame, float *rows) {
  bore_ball ball;
  bore_ball_start(&ball, &job->surface->tree, points,
                  bore_where(has_frame, bore_splat(job->radius_m * job->radius_m)));
  for (bore_neighbour other; bore_ball_next(&ball, &other);) {
    const bore_lanes3 normal = bore_splat3(job->surface->normals + other.leaf, other.slot);
    const votes vote = votes_of(axes, &other, normal, job->radius_m);
    for (uint32_t lanes = bore_mask_bits(other.inside); lanes; lanes &= lanes - 1) {
      const int lane = __builtin_ctz(lanes);
      float *bin = rows + lane * BORE_SHOT_SIZE + vote.bin[lane];
      *bin += vote.own_share[lane];
#pragma GCC unroll 4
      for (int d = 0; d < DIMENSIONS; d++) bin[vote.steps[d][lane]] += vote.shares[d][lane];
    }
  }
}

BORE_INLINE void scale_to_unit_length(float *row) {
  bore_floats squares = {0};
  for (size_t i = 0; i < BORE_SHOT_SIZE; i += BORE_LANES) {
    squares += bore_load(row + i) * bore_load(row + i);
  }
  const float scale = 1 / sqrtf(bore_sum_of_lanes(squares) + FLT_MIN);
  for (size_t i = 0; i < BORE_SHOT_SIZE; i += BORE_LANES) {
    bore_store(row + i, scale * bore_load(row + i));
  }
}

void BORE_DEFINE_KERNEL(bore_shot_rows)(void *context, bore_chunk leaves) {
  const bore_shot_job *job = context;
  for (size_t i = leaves.begin * BORE_BLOCK; i < leaves.end * BORE_BLOCK; i += BORE_LANES) {
    const bore_lanes3 points = bore_load3(job->surface->tree.leaves, i);
    frames axes = principal_axes(scatter_about(job, points));
    const bore_ints has_frame = choose_signs(job, points, &axes);

    float *rows = job->descriptors + i * BORE_SHOT_SIZE;
    memset(rows, 0, sizeof *rows * BORE_LANES * BORE_SHOT_SIZE);
    add_votes(job, points, &axes, has_frame, rows);
    for (size_t lane = 0; lane < BORE_LANES; lane++) {
      scale_to_unit_length(rows + lane * BORE_SHOT_SIZE);
    }
  }
}
