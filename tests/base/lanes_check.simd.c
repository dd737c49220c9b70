#include "base/lanes_check.h"

#include "base/lanes.h"
#include "support/check.h"

static void check_each_lane(const float *a, const float *b) {
  const bore_floats x = bore_load(a), y = bore_load(b);
  float stored[BORE_LANES];
  int32_t numbers[BORE_LANES];
  bore_store(stored, x);
  bore_store_ints(numbers, bore_lane_numbers());
  for (int i = 0; i < BORE_LANES; i++) {
    assert_true(stored[i] == a[i] && numbers[i] == i && bore_splat(a[0])[i] == a[0]);
    assert_true(bore_select(x < y, x, y)[i] == fminf(a[i], b[i]));
    assert_true(bore_where(x < y, x)[i] == (a[i] < b[i] ? a[i] : 0));
    assert_true(bore_min(x, y)[i] == fminf(a[i], b[i]));
    assert_true(bore_max(x, y)[i] == fmaxf(a[i], b[i]));
    assert_true(bore_sqrt(bore_abs(x))[i] == sqrtf(fabsf(a[i])));
    assert_true(bore_times_sign(x, y)[i] == a[i] * copysignf(1, b[i]));
    assert_true(bore_swap_lanes(x, 2)[i] == a[i ^ 2]);
  }
}

int BORE_DEFINE_KERNEL(check_lanes)(const float *a, const float *b) {
  check_each_lane(a, b);
  float sum = 0, least = INFINITY, most = -INFINITY;
  uint32_t less = 0;
  for (int i = 0; i < BORE_LANES; i++) {
    sum += a[i];
    least = fminf(least, a[i]);
    most = fmaxf(most, a[i]);
    less |= (uint32_t)(a[i] < b[i]) << i;
  }
  const bore_floats x = bore_load(a), y = bore_load(b);
  assert_true(bore_sum_of_lanes(x) == sum);
  assert_true(bore_min_of_lanes(x) == least && bore_max_of_lanes(x) == most);
  assert_int_equal(bore_mask_bits(x < y), less);
  assert_int_equal(bore_less_bits(x, y), less);
  assert_int_equal(bore_less_bits(x, bore_splat(NAN)), 0);
  return BORE_LANES;
}
