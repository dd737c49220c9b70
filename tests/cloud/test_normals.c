#include "cloud/points.h"
#include "math/eigen.h"
#include "math/mat3.h"
#include "math/quantile.h"
#include "support/specimens.h"

static float normals[SPECIMEN_CAPACITY][3], roughness[SPECIMEN_CAPACITY];

static const bore_vec3 ABOVE = {0, 0, 10};

static bore_vec3 normal_at(size_t row) {
  return (bore_vec3){normals[row][0], normals[row][1], normals[row][2]};
}

static bore_status fit(const specimen *cloud, double radius_m, bore_vec3 viewpoint,
                       bore_simd simd) {
  return bore_cloud_normals(view_of(cloud->points, cloud->count), radius_m, viewpoint,
                            &(bore_compute){.simd = simd}, normals[0], roughness, NULL);
}

static bool is_used(bore_vec3 point) {
  return is_tame(point) && bore_is_return(point);
}

// The covariance of a point's neighbours, with a trace of one. False if rounding could change who
// they are.
static bool shape_by_brute_force(const specimen *cloud, size_t row, double radius_m,
                                 bore_mat3 *shape) {
  static double distances_m[SPECIMEN_CAPACITY];
  const bore_vec3 point = cloud->points[row];
  size_t used = 0;
  for (size_t i = 0; i < cloud->count; i++) {
    if (is_used(cloud->points[i])) distances_m[used++] = bore_distance(cloud->points[i], point);
  }
  const double tenth_m = bore_select_rank(distances_m, used, bore_min_size(used, 10) - 1);
  const double reach_m = fmax(radius_m, tenth_m * (1 + 1e-9));
  bore_vec3 sum = {0};
  bore_mat3 moments = {0};
  double count = 0;
  for (size_t i = 0; i < cloud->count; i++) {
    if (!is_used(cloud->points[i])) continue;
    const bore_vec3 offset = bore_subtract(cloud->points[i], point);
    const double excess_m = bore_norm(offset) - reach_m;
    if (fabs(excess_m) < 3e-5 * (1 + reach_m) && (excess_m > 0 || reach_m == radius_m))
      return false;
    if (excess_m > 0) continue;
    count++;
    sum = bore_add(sum, offset);
    moments = bore_mat3_add(moments, 1, bore_mat3_outer(offset, offset));
  }
  moments = bore_mat3_add(moments, -1 / count, bore_mat3_outer(sum, sum));
  *shape = bore_mat3_add((bore_mat3){0}, 1 / bore_mat3_trace(moments), moments);
  return bore_mat3_trace(moments) > 0;
}

// Where eigenvalues tie, many normals are right. All leave the least spread along themselves.
static bool check_shape(const specimen *cloud, size_t row, double radius_m) {
  bore_mat3 shape;
  if (!shape_by_brute_force(cloud, row, radius_m, &shape)) return false;
  const bore_eigen3 eigen = bore_mat3_eigen(shape);
  const double least = eigen.values[0], middle = eigen.values[1];
  const bore_vec3 normal = normal_at(row);
  assert_near(bore_dot(normal, bore_mat3_apply(shape, normal)), least, 1e-4 + 0.02 * least);
  if (least < middle / 4 && middle > 0.01) {
    assert_between(bore_norm(bore_cross(normal, bore_mat3_row(eigen.vectors, 0))), 0, 1e-3);
    assert_near(roughness[row], fmin((least + 0.01 * eigen.values[2]) / middle, 1), 1e-3);
  }
  return true;
}

static void check_specimen(const specimen *cloud, double radius_m, bore_simd simd) {
  const bore_vec3 viewpoint = bore_add(cloud->points[1], (bore_vec3){3, 0, 10});
  assert_int_equal(fit(cloud, radius_m, viewpoint, simd), BORE_OK);
  size_t checked = 0;
  for (size_t row = 0; row < cloud->count; row++) {
    if (!is_used(cloud->points[row])) {
      assert_true(isnan(normals[row][0]) && isnan(normals[row][2]) && isnan(roughness[row]));
      continue;
    }
    const bore_vec3 ray = bore_unit(bore_subtract(viewpoint, cloud->points[row]));
    assert_near(bore_norm(normal_at(row)), 1, 1e-6);
    assert_between(bore_dot(normal_at(row), ray), -1e-6, 1 + 1e-6);
    assert_between(roughness[row], 0, 1);
    if (row % (cloud->count / 60 + 1) == 0) checked += check_shape(cloud, row, radius_m);
  }
  assert_true(checked > 0);
}

static void agree_with_brute_force(void **state) {
  FOR_EACH_SPECIMEN(kind) {
    const specimen *cloud = specimen_of(kind);
    if (cloud->count < 3) continue;
    FOR_EACH_SIMD(simd) {
      check_specimen(cloud, 0, simd);
      check_specimen(cloud, SPECIMEN_RADIUS_M, simd);
      if (kind == SPECIMEN_LARGE) check_specimen(cloud, 1, simd);  // Too many leaves for a trail.
    }
  }
}

static void agree_with_open3d(void **state) {
  // Open3D 0.20: estimate_normals() with the ten nearest.
  const size_t rows[] = {0, 77, 199};
  const bore_vec3 expected[] = {{-0.347391, 0.265035, 0.899486},
                                {-0.301732, -0.357864, 0.883680},
                                {0.633389, -0.149219, 0.759310}};
  FOR_EACH_SIMD(simd) {
    assert_int_equal(fit(hills(200, 1), 0, ABOVE, simd), BORE_OK);
    for (size_t i = 0; i < 3; i++)
      assert_near(bore_distance(normal_at(rows[i]), expected[i]), 0, 5e-6);
  }
}

static void are_the_same_at_any_scale(void **state) {
  for (int power = -8; power <= 8; power += 4) {
    specimen *cloud = hills(200, 1);
    const double scale = pow(10, power);
    for (size_t i = 0; i < cloud->count; i++)
      cloud->points[i] = bore_scale(scale, cloud->points[i]);
    assert_int_equal(fit(cloud, 0, bore_scale(scale, ABOVE), BORE_SIMD_WIDEST), BORE_OK);
    assert_near(normals[77][2], 0.883680, 1e-5);
  }
}

static void lines_and_copies_are_marked_as_rough(void **state) {
  FOR_EACH_SIMD(simd) {
    specimen *cloud = specimen_of(SPECIMEN_SLANTED_LINE);
    for (size_t i = 0; i < 50; i++) cloud->points[i] = ABOVE;
    assert_int_equal(fit(cloud, 0, ABOVE, simd), BORE_OK);
    for (size_t row = 0; row < cloud->count; row++) assert_near(roughness[row], 1, 0);
  }
}

static void check_refusal(size_t count, double radius_m, bore_vec3 viewpoint, bore_status status,
                          const char *cause) {
  bore_reason reason;
  assert_int_equal(bore_cloud_normals(view_of(hills(count, 1)->points, count), radius_m, viewpoint,
                                      NULL, normals[0], NULL, &reason),
                   status);
  assert_contains(reason.text, cause);
}

static void refuse_bad_arguments(void **state) {
  check_refusal(0, 0, ABOVE, BORE_UNDERDETERMINED, "0 usable points");
  check_refusal(2, 0, ABOVE, BORE_UNDERDETERMINED, "needs three");
  assert_true(isnan(normals[1][2]));
  check_refusal(20, -1, ABOVE, BORE_BAD_INPUT, "the radius is -1 m");
  check_refusal(20, NAN, ABOVE, BORE_BAD_INPUT, "the radius");
  check_refusal(20, 0, (bore_vec3){0, NAN, 0}, BORE_BAD_INPUT, "viewpoint");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(agree_with_brute_force),
      cmocka_unit_test(agree_with_open3d),
      cmocka_unit_test(are_the_same_at_any_scale),
      cmocka_unit_test(lines_and_copies_are_marked_as_rough),
      cmocka_unit_test(refuse_bad_arguments),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
