// cmocka, with assertions for numbers and poses, and random states to test at.
#ifndef BORE_TESTS_CHECK_H
#define BORE_TESTS_CHECK_H

#include <boresight/cloud.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

// cmocka needs the headers above.
#include <cmocka.h>

#include "base/random.h"
#include "base/sizes.h"

#define DEGREE (M_PI / 180)

// Unlike cmocka's own assertion for floats, these fail on NaN.
#define assert_between(value, low, high) check_between(value, low, high, #value, __FILE__, __LINE__)
#define assert_near(value, expected, tolerance) \
  assert_between(value, (expected) - (tolerance), (expected) + (tolerance))

#define assert_pose_near(pose, expected, metres, radians)           \
  do {                                                              \
    assert_between(translation_error_m(pose, expected), 0, metres); \
    assert_between(rotation_error_rad(pose, expected), 0, radians); \
  } while (0)

// The share of some trials. Where trials() cuts their number, the range widens by what chance adds.
#define assert_share(hits, count, low, high)                                      \
  assert_between((double)(hits) / (double)(count), (low)-share_slack(low, count), \
                 (high) + share_slack(high, count))

#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)

// Runs a statement with `simd` set to each target that this CPU has.
#define FOR_EACH_SIMD(simd)                                                 \
  for (bore_simd simd = BORE_SIMD_BASELINE; bore_simd_name(simd); (simd)++) \
    if (bore_simd_supported(simd))

void check_between(double value, double low, double high, const char *name, const char *file,
                   int line);
void check_contains(const char *text, const char *part, const char *file, int line);

// How many of a test's random trials to run: all, or a tenth under an emulator or the sanitizers.
size_t trials(size_t all);
double share_slack(double share, size_t count);

double translation_error_m(bore_pose pose, bore_pose truth);
double rotation_error_rad(bore_pose pose, bore_pose truth);

// Whether the truth lies in the 95% region of an estimate with this public covariance.
bool region_holds_truth(bore_pose pose, const bore_mat6 *covariance, bore_pose truth);

// Each coordinate is normal, with this deviation.
bore_vec3 random_vec3(bore_random *random, double sigma);

// Any rotation, and a translation as from random_vec3().
bore_pose random_pose(bore_random *random, double sigma_m);

bore_points view_of(const bore_vec3 *points, size_t count);

#endif
