#include "align/fit.h"

#include "align/device.h"
#include "base/pool.h"
#include "base/sizes.h"
#include "math/best_trace.h"

enum { MAX_CHUNKS = 64, LEAST_CHUNK = 16384 };

// Adds the moments of other pairs (Chan, Golub and LeVeque, 1979).
static void merge(bore_moments *sum, const bore_moments *part) {
  if (part->count == 0) return;
  const double share = part->weight / (sum->weight + part->weight), between = share * sum->weight;
  const bore_vec3 a = bore_subtract(part->source_mean, sum->source_mean);
  const bore_vec3 b = bore_subtract(part->target_mean, sum->target_mean);
  sum->count += part->count;
  sum->weight += part->weight;
  sum->source_mean = bore_add(sum->source_mean, bore_scale(share, a));
  sum->target_mean = bore_add(sum->target_mean, bore_scale(share, b));
  sum->source_square += part->source_square + between * bore_dot(a, a);
  sum->target_square += part->target_square + between * bore_dot(b, b);
  sum->cross =
      bore_mat3_add(bore_mat3_add(sum->cross, 1, part->cross), between, bore_mat3_outer(b, a));
}

typedef struct {
  const bore_pairs *pairs;
  bore_simd simd;
  bore_moments *parts;
} summing;

static void sum_chunk(void *context, bore_chunk chunk) {
  const summing *job = context;
  BORE_KERNEL(job->simd, bore_sum_moments)
  (job->pairs, chunk.begin, chunk.end, &job->parts[chunk.index]);
}

static bool sum_on_device(bore_work *work, const bore_pairs *pairs, bore_moments *moments) {
  const size_t most_threads = 8192, least_grain = 64, count = pairs->source.count;
  const size_t grain = bore_max_size(least_grain, bore_divide_up(count, most_threads));
  const bore_arena_mark scratch = work->arena->top;
  bore_moments *parts = BORE_NEW(work->arena, bore_moments, bore_divide_up(count, grain));
  const bool done = parts && work->compute.device->sum_moments(work, pairs, grain, parts);
  *moments = (bore_moments){0};
  for (size_t i = 0; done && i * grain < count; i++) merge(moments, &parts[i]);
  bore_arena_rewind(work->arena, scratch);
  return done;
}

void bore_moments_of(bore_work *work, const bore_pairs *pairs, bore_moments *moments) {
  // A GPU's failure ends the call at its next check. Until then the caller needs sound moments.
  if (work->compute.device && sum_on_device(work, pairs, moments)) return;
  const bore_simd simd = work->simd;
  const size_t count = pairs->source.count;
  if (count <= LEAST_CHUNK) {
    BORE_KERNEL(simd, bore_sum_moments)(pairs, 0, count, moments);
    return;
  }
  const size_t grain = bore_max_size(LEAST_CHUNK, bore_divide_up(count, MAX_CHUNKS));
  bore_moments parts[MAX_CHUNKS];
  bore_parallel_for(work->pool, count, grain, sum_chunk, &(summing){pairs, simd, parts});
  *moments = (bore_moments){0};
  for (size_t i = 0; i * grain < count; i++) merge(moments, &parts[i]);
}

// Each row of the adjugate of Horn's matrix less its eigenvalue is parallel to the eigenvector. The
// row with the largest diagonal is the most precise.
static bore_quat best_quat(const bore_mat3 *cross, double eigenvalue) {
  const double(*c)[3] = cross->m;
  const double trace = bore_mat3_trace(*cross), shift = trace + eigenvalue;
  const double xx = 2 * c[0][0] - shift, yy = 2 * c[1][1] - shift, zz = 2 * c[2][2] - shift;
  const double xy = c[1][0] + c[0][1], xz = c[2][0] + c[0][2], yz = c[2][1] + c[1][2];
  const double xw = c[2][1] - c[1][2], yw = c[0][2] - c[2][0], zw = c[1][0] - c[0][1];
  const double ww = trace - eigenvalue;

  // The 2x2 minors of the upper two rows and of the lower two, named by their columns.
  const double up_xy = xx * yy - xy * xy, up_xz = xx * yz - xz * xy, up_xw = xx * yw - xw * xy;
  const double up_yz = xy * yz - xz * yy, up_yw = xy * yw - xw * yy, up_zw = xz * yw - xw * yz;
  const double low_xz = xz * zw - zz * xw, low_xw = xz * ww - zw * xw;
  const double low_yz = yz * zw - zz * yw, low_yw = yz * ww - zw * yw, low_zw = zz * ww - zw * zw;

  const double qxx = yy * low_zw - yz * low_yw + yw * low_yz;
  const double qxy = xz * low_yw - xy * low_zw - xw * low_yz;
  const double qxz = yw * up_zw - zw * up_yw + ww * up_yz;
  const double qxw = zz * up_yw - yz * up_zw - zw * up_yz;
  const double qyy = xx * low_zw - xz * low_xw + xw * low_xz;
  const double qyz = zw * up_xw - xw * up_zw - ww * up_xz;
  const double qyw = xz * up_zw - zz * up_xw + zw * up_xz;
  const double qzz = xw * up_yw - yw * up_xw + ww * up_xy;
  const double qzw = yz * up_xw - xz * up_yw - zw * up_xy;
  const double qww = xz * up_yz - yz * up_xz + zz * up_xy;

  // The diagonal is negative.
  if (qww <= qxx && qww <= qyy && qww <= qzz) return (bore_quat){qxw, qyw, qzw, qww};
  if (qzz <= qxx && qzz <= qyy) return (bore_quat){qxz, qyz, qzz, qzw};
  return qyy <= qxx ? (bore_quat){qxy, qyy, qyz, qyw} : (bore_quat){qxx, qxy, qxz, qxw};
}

bore_similarity bore_fit_moments(const bore_moments *moments, bool with_scale) {
  const double if_exact = moments->source_square * moments->target_square;
  const bore_best_trace trace = bore_best_trace_of(&moments->cross, if_exact);
  // The square of the quaternion is of the trace's sixth power.
  const bool has_quat = trace.is_distinct && trace.value > 1e-45 && trace.value < 1e45;
  const bore_mat3 rotation = has_quat
                                 ? bore_rotation_from_quat(best_quat(&moments->cross, trace.value))
                                 : bore_rotation_repair(moments->cross);
  const double scale = with_scale && moments->source_square > 0
                           ? bore_mat3_dot(rotation, moments->cross) / moments->source_square
                           : 1;
  const bore_vec3 moved_mean = bore_scale(scale, bore_mat3_apply(rotation, moments->source_mean));
  return (bore_similarity){{rotation, bore_subtract(moments->target_mean, moved_mean)}, scale};
}
