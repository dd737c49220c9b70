#include "math/eigen.h"
#include "math/mat3.h"
#include "support/specimens.h"

static const size_t SIZES[] = {BORE_FPFH_SIZE, BORE_SHOT_SIZE};
static float found[SPECIMEN_CAPACITY * BORE_SHOT_SIZE];

static bore_status describe(const specimen *cloud, bore_features kind, double radius_m,
                            bore_simd simd, bore_reason *reason) {
  return bore_cloud_describe(view_of(cloud->points, cloud->count),
                             view_of(cloud->normals, cloud->count), kind, radius_m,
                             &(bore_compute){.simd = simd}, found, reason);
}

enum { MOST_NEIGHBOURS = 800 };

typedef struct {
  size_t count, rows[MOST_NEIGHBOURS];
  bore_vec3 offsets[MOST_NEIGHBOURS];
} neighbourhood;

static void gather(const specimen *cloud, size_t row, neighbourhood *near) {
  near->count = 0;
  for (size_t i = 0; i < cloud->count && is_tame(cloud->points[row]); i++) {
    const bore_vec3 offset = bore_subtract(cloud->points[i], cloud->points[row]);
    if (!(bore_norm(offset) > 0 && bore_norm(offset) < SPECIMEN_RADIUS_M)) continue;
    near->rows[near->count] = i;
    near->offsets[near->count++] = offset;
  }
}

static void add_simple_histograms(const specimen *cloud, size_t row, double weight, double *sums) {
  neighbourhood near;
  gather(cloud, row, &near);
  for (size_t i = 0; i < near.count; i++) {
    const bore_vec3 own = cloud->normals[row], other = cloud->normals[near.rows[i]];
    const bool swapped =
        fabs(bore_dot(own, near.offsets[i])) < fabs(bore_dot(other, near.offsets[i]));
    const bore_vec3 line = bore_scale(swapped ? -1 : 1, bore_unit(near.offsets[i]));
    const bore_vec3 u = swapped ? other : own, tip = swapped ? own : other;
    const bore_vec3 v = bore_unit(bore_cross(line, u)), w = bore_cross(u, v);
    const double angles[] = {atan2(bore_dot(w, tip), bore_dot(u, tip)) / M_PI, bore_dot(v, tip),
                             bore_dot(u, line)};
    for (int a = 0; a < 3; a++) {
      sums[11 * a + (int)(5.5 * (1 + angles[a]))] += weight * 100 / (double)near.count;
    }
  }
}

static void plain_fpfh(const specimen *cloud, size_t row, double *values) {
  neighbourhood near;
  gather(cloud, row, &near);
  double total = 0;
  for (size_t i = 0; i < near.count; i++) total += pow(bore_norm(near.offsets[i]), -2);
  for (size_t i = 0; i < near.count; i++) {
    add_simple_histograms(cloud, near.rows[i], pow(bore_norm(near.offsets[i]), -2) / total, values);
  }
  add_simple_histograms(cloud, row, 1, values);
}

static bore_vec3 toward_most(bore_vec3 axis, const neighbourhood *near) {
  double votes = 0;
  for (size_t i = 0; i < near->count; i++) {
    const double along = bore_dot(axis, near->offsets[i]);
    votes += copysign(1, along) + 1e-6 * along;
  }
  return bore_scale(copysign(1, votes), axis);
}

static bore_mat3 shot_frame(const neighbourhood *near) {
  bore_mat3 scatter = {0};
  for (const bore_vec3 *offset = near->offsets; offset < near->offsets + near->count; offset++) {
    scatter = bore_mat3_add(scatter, SPECIMEN_RADIUS_M - bore_norm(*offset),
                            bore_mat3_outer(*offset, *offset));
  }
  const bore_mat3 axes = bore_mat3_eigen(scatter).vectors;
  const bore_vec3 x = toward_most(bore_mat3_row(axes, 2), near);
  const bore_vec3 z = toward_most(bore_mat3_row(axes, 0), near);
  return bore_mat3_from_rows(x, bore_cross(z, x), z);
}

static void add_shot_votes(const double places[4], double *values) {
  const int bins[] = {8, 2, 2, 11}, strides[] = {44, 22, 11, 1};
  for (int d = 0; d < 4; d++) values += (int)places[d] * strides[d];
  for (int d = 0; d < 4; d++) {
    const int own = (int)places[d];
    for (int bin = 0; bin < bins[d]; bin++) {
      const double gap = places[d] - (bin + 0.5);
      values[(bin - own) * strides[d]] += fmax(0, 1 - fabs(d == 0 ? remainder(gap, 8) : gap));
    }
  }
}

static void plain_shot(const specimen *cloud, size_t row, double *values) {
  neighbourhood near;
  gather(cloud, row, &near);
  if (near.count < 5) return;
  const bore_mat3 frame = shot_frame(&near);
  for (size_t i = 0; i < near.count; i++) {
    const bore_vec3 at = bore_mat3_apply(frame, near.offsets[i]);
    const double cosine = bore_mat3_apply(frame, cloud->normals[near.rows[i]]).z;
    const double places[] = {4 + atan2(at.y, at.x) * 4 / M_PI,
                             2 * bore_norm(at) / SPECIMEN_RADIUS_M,
                             1 + asin(at.z / bore_norm(at)) * 2 / M_PI, 5.5 + 5 * cosine};
    add_shot_votes(places, values);
  }
  double length = 0;
  for (size_t i = 0; i < BORE_SHOT_SIZE; i++) length = hypot(length, values[i]);
  for (size_t i = 0; i < BORE_SHOT_SIZE; i++) values[i] /= length;
}

static bool row_is_near(bore_features kind, size_t row, const double *expected) {
  const double tolerance = kind == BORE_FEATURES_FPFH ? 0.2 : 0.002;  // A thousandth of the range.
  for (size_t i = 0; i < SIZES[kind]; i++) {
    if (!(fabs(found[row * SIZES[kind] + i] - expected[i]) < tolerance)) return false;
  }
  return true;
}

// Compares rows of `cloud` with the plain method's on `original`. Rounding may carry a neighbour
// over the edge of a bin, so a few may differ.
static void check_against_plain(const specimen *cloud, const specimen *original,
                                bore_features kind) {
  enum { ROWS = 40 };
  const size_t rows = bore_min_size(ROWS, cloud->count), stride = (cloud->count - 1) / ROWS | 1;
  static double expected[ROWS][BORE_SHOT_SIZE];
  memset(expected, 0, sizeof expected);
  for (size_t i = 0; i < rows; i++) {
    (kind == BORE_FEATURES_FPFH ? plain_fpfh : plain_shot)(original, i * stride, expected[i]);
  }
  FOR_EACH_SIMD(simd) {
    describe(cloud, kind, SPECIMEN_RADIUS_M, simd, NULL);
    size_t differing = 0;
    for (size_t i = 0; i < rows; i++) differing += !row_is_near(kind, i * stride, expected[i]);
    assert_in_range(differing, 0, rows / 20);
  }
}

static void agree_with_the_plain_methods(void **state) {
  FOR_EACH_SPECIMEN(kind) {
    if (kind >= SPECIMEN_SMOOTH_KINDS && kind < SPECIMEN_TINY) continue;
    const specimen *cloud = specimen_of(kind);
    check_against_plain(cloud, cloud, BORE_FEATURES_FPFH);
    check_against_plain(cloud, cloud, BORE_FEATURES_SHOT);
  }
}

static void ignore_rigid_motion_and_the_length_of_normals(void **state) {
  static specimen moved;
  bore_random random = {5};
  const bore_pose pose = random_pose(&random, 1e5);
  const specimen *cloud = specimen_of(SPECIMEN_HILLS);
  moved.count = cloud->count;
  for (size_t i = 0; i < cloud->count; i++) {
    moved.points[i] = bore_pose_apply(pose, cloud->points[i]);
    moved.normals[i] = bore_scale((double)i + 1, bore_mat3_apply(pose.rotation, cloud->normals[i]));
  }
  check_against_plain(&moved, cloud, BORE_FEATURES_FPFH);
  check_against_plain(&moved, cloud, BORE_FEATURES_SHOT);
}

// A described row has FPFH values that add up to 600, or SHOT values whose squares add up to 1.
static void check_totals(const specimen *cloud, bore_features kind, bore_simd simd) {
  const bool is_fpfh = kind == BORE_FEATURES_FPFH;
  describe(cloud, kind, SPECIMEN_RADIUS_M, simd, NULL);
  for (size_t row = 0; row < cloud->count; row += 3) {
    neighbourhood near;
    gather(cloud, row, &near);
    double total = 0;
    for (const float *value = found + row * SIZES[kind]; value < found + (row + 1) * SIZES[kind];
         value++) {
      assert_between(*value, 0, 200.001);
      total += is_fpfh ? *value / 600 : *value * *value;
    }
    assert_near(total, near.count >= (is_fpfh ? 1 : 5), 1e-5);
  }
}

static void stay_whole_on_ties_copies_and_lines(void **state) {
  for (specimen_kind kind = SPECIMEN_SMOOTH_KINDS; kind < SPECIMEN_TINY; kind++) {
    specimen *cloud = specimen_of(kind);
    for (size_t i = 0; i < cloud->count; i++) cloud->normals[i] = (bore_vec3){0, 0, i % 5 ? 1 : -1};
    FOR_EACH_SIMD(simd) {
      check_totals(cloud, BORE_FEATURES_FPFH, simd);
      check_totals(cloud, BORE_FEATURES_SHOT, simd);
    }
  }
}

static void fpfh_agrees_with_open3d(void **state) {
  // Open3D 0.20: compute_fpfh_feature(), row 77.
  const double expected[BORE_FPFH_SIZE] = {
      0, 0,     0,      0.235,  65.574, 96.069, 37.95,  0.172,  0,      0,     0,
      0, 7.489, 12.154, 24.021, 41.716, 35.042, 34.339, 33.701, 10.532, 1.006, 0,
      0, 0,     0.236,  15.801, 31.134, 62.541, 69.537, 20.367, 0.383,  0,     0};
  FOR_EACH_SIMD(simd) {
    assert_int_equal(describe(hills(200, 1), BORE_FEATURES_FPFH, 0.5, simd, NULL), BORE_OK);
    for (size_t i = 0; i < BORE_FPFH_SIZE; i++)
      assert_near(found[77 * BORE_FPFH_SIZE + i], expected[i], 1e-3);
  }
}

static void shot_agrees_with_pcl(void **state) {
  // PCL 1.13: SHOTEstimation, the values of row 1 that are over 0.12.
  const struct {
    size_t index;
    double value;
  } expected[] = {{33, 0.2846},  {34, 0.1220},  {78, 0.2724},  {99, 0.1210},  {121, 0.1816},
                  {122, 0.2140}, {165, 0.3717}, {209, 0.3189}, {231, 0.1872}, {253, 0.1310},
                  {254, 0.3630}, {298, 0.3635}, {342, 0.2279}, {343, 0.1735}};
  FOR_EACH_SIMD(simd) {
    assert_int_equal(describe(hills(200, 1), BORE_FEATURES_SHOT, 0.5, simd, NULL), BORE_OK);
    for (size_t i = 0; i < BORE_COUNT_OF(expected); i++) {
      assert_near(found[BORE_SHOT_SIZE + expected[i].index], expected[i].value, 1e-4);
    }
  }
}

static void skip_points_with_no_normal(void **state) {
  static specimen without;
  specimen *cloud = specimen_of(SPECIMEN_HILLS);
  without = *cloud;
  for (size_t i = 0; i < cloud->count; i += 7) {
    cloud->normals[i] = (bore_vec3){i % 2 ? NAN : 0, 0, 0};
    without.points[i].x = NAN;
  }
  check_against_plain(cloud, &without, BORE_FEATURES_FPFH);
  check_against_plain(cloud, &without, BORE_FEATURES_SHOT);
}

static void check_refusal(size_t count, bore_features kind, double radius_m, bore_status status,
                          const char *cause) {
  bore_reason reason;
  assert_int_equal(describe(hills(count, 1), kind, radius_m, BORE_SIMD_WIDEST, &reason), status);
  assert_contains(reason.text, cause);
}

static void refuse_bad_arguments(void **state) {
  check_refusal(200, BORE_FEATURES_FPFH, 0.001, BORE_UNDERDETERMINED, "check the units");
  check_refusal(5, BORE_FEATURES_SHOT, 9, BORE_UNDERDETERMINED, "enough neighbours");
  check_refusal(0, BORE_FEATURES_SHOT, 1, BORE_UNDERDETERMINED, "no row");
  check_refusal(200, BORE_FEATURES_FPFH, 0, BORE_BAD_INPUT, "the radius is 0 m");
  check_refusal(200, (bore_features)2, 1, BORE_BAD_INPUT, "neither FPFH nor SHOT");
  const specimen *cloud = hills(20, 1);
  bore_reason reason;
  assert_int_equal(bore_cloud_describe(view_of(cloud->points, 20), view_of(cloud->normals, 19),
                                       BORE_FEATURES_FPFH, 1, NULL, found, &reason),
                   BORE_BAD_INPUT);
  assert_contains(reason.text, "20 points but 19 normals");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(agree_with_the_plain_methods),
      cmocka_unit_test(ignore_rigid_motion_and_the_length_of_normals),
      cmocka_unit_test(stay_whole_on_ties_copies_and_lines),
      cmocka_unit_test(fpfh_agrees_with_open3d),
      cmocka_unit_test(shot_agrees_with_pcl),
      cmocka_unit_test(skip_points_with_no_normal),
      cmocka_unit_test(refuse_bad_arguments),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
