#include "cloud/fpfh.h"

#include "cloud/walk.h"

enum { ANGLES = 3, BINS = 11 };

// The lower edges of bins 1 to 10. The first angle runs round a full circle, and is measured as
// sign(angle) (1 - cos angle), which rises with it and needs no arctangent. The others are cosines.
static const float EDGES[ANGLES][BINS - 1] = {
    {-1.8412535F, -1.4154150F, -0.8576852F, -0.3451393F, -0.0405070F, 0.0405070F, 0.3451393F,
     0.8576852F, 1.4154150F, 1.8412535F},
    {-9.F / 11, -7.F / 11, -5.F / 11, -3.F / 11, -1.F / 11, 1.F / 11, 3.F / 11, 5.F / 11, 7.F / 11,
     9.F / 11},
    {-9.F / 11, -7.F / 11, -5.F / 11, -3.F / 11, -1.F / 11, 1.F / 11, 3.F / 11, 5.F / 11, 7.F / 11,
     9.F / 11},
};

// The paper's theta, alpha and phi. Its Darboux frame sits on the point whose normal lies closer to
// the line between the two. All three angles follow from four products, with no frame built.
BORE_INLINE void pair_angles(bore_lanes3 line, bore_lanes3 normal, bore_lanes3 other_normal,
                             bore_floats angles[ANGLES]) {
  const bore_floats own_lean = bore_dot3(normal, line), other_lean = bore_dot3(other_normal, line);
  const bore_floats agreement = bore_dot3(normal, other_normal);
  const bore_floats twist = bore_dot3(line, bore_cross3(normal, other_normal));

  const bore_ints swapped = bore_abs(own_lean) < bore_abs(other_lean);
  const bore_floats base_lean = bore_select(swapped, -other_lean, own_lean);
  const bore_floats tip_lean = bore_select(swapped, -own_lean, other_lean);

  const bore_floats tiny = bore_splat(1e-12F);
  const bore_floats alpha = twist / bore_sqrt(bore_max(1 - base_lean * base_lean, tiny));
  const bore_floats cos_theta = agreement / bore_sqrt(bore_max(1 - alpha * alpha, tiny));
  angles[0] = bore_times_sign(1 - cos_theta, tip_lean - base_lean * agreement);
  angles[1] = alpha;
  angles[2] = base_lean;
}

// Turns a vector for each value into a row for each lane.
BORE_INLINE void store_rows(const bore_floats values[BORE_FPFH_SIZE], float *rows) {
  for (size_t lane = 0; lane < BORE_LANES; lane++) {
    for (size_t i = 0; i < BORE_FPFH_SIZE; i++) rows[lane * BORE_FPFH_SIZE + i] = values[i][lane];
  }
}

// Lanes cannot each add to a bin of their own, so they count how many angles pass each edge.
BORE_INLINE void count_past_edges(const bore_fpfh_job *job, size_t first,
                                  bore_ints past[ANGLES][BINS + 1]) {
  const bore_tree *tree = &job->surface->tree;
  const bore_lanes3 points = bore_load3(tree->leaves, first);
  const bore_lanes3 normals = bore_load3(job->surface->normals, first);
  bore_ints neighbours = {0};
  bore_ball ball;
  bore_ball_start(&ball, tree, points, bore_splat(job->square_radius));
  for (bore_neighbour other; bore_ball_next(&ball, &other);) {
    const bore_lanes3 line =
        bore_scale3(1 / bore_sqrt(other.square_distance + FLT_MIN), other.offset);
    bore_floats angles[ANGLES];
    pair_angles(line, normals, bore_splat3(job->surface->normals + other.leaf, other.slot), angles);
    neighbours -= other.inside;
#pragma GCC unroll 3
    for (int a = 0; a < ANGLES; a++) {
      const bore_floats angle = bore_select(other.inside, angles[a], bore_splat(-INFINITY));
#pragma GCC unroll 10
      for (int bin = 1; bin < BINS; bin++) past[a][bin] -= angle > EDGES[a][bin - 1];
    }
  }
  for (int a = 0; a < ANGLES; a++) past[a][0] = neighbours;
}

void BORE_DEFINE_KERNEL(bore_fpfh_count)(void *context, bore_chunk leaves) {
  const bore_fpfh_job *job = context;
  for (size_t i = leaves.begin * BORE_BLOCK; i < leaves.end * BORE_BLOCK; i += BORE_LANES) {
    bore_ints past[ANGLES][BINS + 1] = {0};
    count_past_edges(job, i, past);
    const bore_floats neighbours = __builtin_convertvector(past[0][0], bore_floats);
    const bore_floats percent = 100 / bore_max(neighbours, bore_splat(1));
    bore_floats histograms[BORE_FPFH_SIZE];
    for (int a = 0; a < ANGLES; a++) {
      for (int bin = 0; bin < BINS; bin++) {
        const bore_ints count = past[a][bin] - past[a][bin + 1];
        histograms[a * BINS + bin] = percent * __builtin_convertvector(count, bore_floats);
      }
    }
    store_rows(histograms, job->simple + i * BORE_FPFH_SIZE);
  }
}

// Adds up the neighbours' histograms, weighted by their inverse square distance.
BORE_INLINE void add_neighbours(const bore_fpfh_job *job, size_t first,
                                bore_floats sums[BORE_FPFH_SIZE]) {
  const bore_tree *tree = &job->surface->tree;
  const bore_lanes3 points = bore_load3(tree->leaves, first);
  const bore_floats square_radius = bore_splat(job->square_radius);
  bore_ball ball;
  bore_ball_start(&ball, tree, points, square_radius);
  for (bore_neighbour other; bore_ball_next(&ball, &other);) {
    // The floor keeps the weight of a point that all but coincides from overflowing the sums.
    const bore_floats square_distance = bore_max(other.square_distance, 1e-20F * square_radius);
    const bore_floats weight = bore_where(other.inside, square_radius / square_distance);
    const float *simple = job->simple + (other.leaf * BORE_BLOCK + other.slot) * BORE_FPFH_SIZE;
#pragma GCC unroll 33
    for (int k = 0; k < BORE_FPFH_SIZE; k++) sums[k] += weight * simple[k];
  }
}

void BORE_DEFINE_KERNEL(bore_fpfh_blend)(void *context, bore_chunk leaves) {
  const bore_fpfh_job *job = context;
  for (size_t i = leaves.begin * BORE_BLOCK; i < leaves.end * BORE_BLOCK; i += BORE_LANES) {
    bore_floats sums[BORE_FPFH_SIZE] = {0}, total = {0};
    add_neighbours(job, i, sums);
    for (int bin = 0; bin < BINS; bin++) total += sums[bin];  // The same for every angle.
    const bore_floats percent = 100 / bore_max(total, bore_splat(1));
    for (int k = 0; k < BORE_FPFH_SIZE; k++) sums[k] *= percent;

    float *rows = job->descriptors + i * BORE_FPFH_SIZE;
    const float *own = job->simple + i * BORE_FPFH_SIZE;
    store_rows(sums, rows);
    for (int k = 0; k < BORE_LANES * BORE_FPFH_SIZE; k++) rows[k] += own[k];
  }
}
