// A GPU that fails gives a status that says so, and keeps no memory. Linked with loops.cpp.
#include <boresight/align.h>
#include <boresight/cuda.h>

#include "gpu/loops.h"
#include "support/scans.h"

static bore_device *device;
static bore_scan_pair pair;

static bore_status register_to_target(bore_reason *reason) {
  const bore_register_options options = {
      .init = &pair.target_from_source, .voxel_m = 0.4, .compute.device = device};
  bore_target *target;
  bore_status status = bore_target_create(&pair.target, &options, &target, reason);
  if (status != BORE_OK) return status;
  bore_register_result result;
  status = bore_register_to(&pair.source, target, &options, &result);
  *reason = result.reason;
  bore_target_destroy(target);
  return status;
}

static bore_status align_to_itself(bore_reason *reason) {
  const bore_align_options options = {.compute.device = device};
  bore_align_result result;
  const bore_status status = bore_align(pair.source.points, pair.source.points, &options, &result);
  *reason = result.reason;
  return status;
}

static bore_status fit_to_itself(bore_reason *reason) {
  const bore_align_options options = {.compute.device = device};
  bore_fit_result result;
  const bore_status status = bore_fit(pair.source.points, pair.source.points, &options, &result);
  *reason = result.reason;
  return status;
}

static void fail_each_call_of(bore_status (*course)(bore_reason *)) {
  bore_reason reason;
  loops_calls = loops_failing_call = 0;
  assert_int_equal(course(&reason), BORE_OK);
  assert_true(loops_calls > 0);
  for (loops_failing_call = loops_calls; loops_failing_call > 0; loops_failing_call--) {
    assert_int_equal(loops_blocks_held, 0);
    loops_calls = 0;
    const bore_status status = course(&reason);
    assert_true(status == BORE_NO_MEMORY || status == BORE_BAD_INPUT);
    assert_contains(reason.text, status == BORE_NO_MEMORY ? "GPU failed: it has too little memory"
                                                          : "GPU failed: it was lost");
  }
}

static void every_failure_is_named(void **state) {
  fail_each_call_of(register_to_target);
  fail_each_call_of(align_to_itself);
  fail_each_call_of(fit_to_itself);
}

static void a_target_of_the_cpu_is_refused(void **state) {
  bore_target *target;
  assert_int_equal(bore_target_create(&pair.target, NULL, &target, NULL), BORE_OK);
  const bore_register_options options = {.compute.device = device};
  bore_register_result result;
  assert_int_equal(bore_register_to(&pair.source, target, &options, &result), BORE_BAD_INPUT);
  assert_contains(result.reason.text, "prepared on the CPU");
  bore_target_destroy(target);
}

int main(void) {
  if (bore_cuda_open(&device, NULL) != BORE_OK) return 1;
  pair = make_room(1000, 1);
  const struct CMUnitTest tests[] = {cmocka_unit_test(every_failure_is_named),
                                     cmocka_unit_test(a_target_of_the_cpu_is_refused)};
  const int failed = cmocka_run_group_tests(tests, NULL, NULL);
  bore_scan_pair_free(&pair);
  bore_cuda_close(device);
  return failed;
}
