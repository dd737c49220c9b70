#include <boresight/sim.h>

#include "base/nanoseconds.h"
#include "support/allocations.h"
#include "support/check.h"

enum { COUNT = 6000 };
#define SECOND_NS 1000000000LL

static const bore_arrival_setup delayed = {.rate_hz = 100, .jitter_s = 1e-3};
static const bore_arrival_setup noisy = {.rate_hz = 100, .jitter_s = 1e-3, .two_sided = true};

static bore_stamp_pair pairs[COUNT];
static int64_t true_ns[COUNT];
static bore_corrected_stamp corrected[COUNT];
static bore_clock_result result;

static double simulate(bore_arrival_setup setup, uint64_t seed) {
  return bore_sim_arrivals(&setup, seed, COUNT, pairs, true_ns);
}

static bore_status correct(bore_clock_options options) {
  const bore_status status = bore_sync_stamps(pairs, COUNT, &options, corrected, &result);
  for (size_t i = 1; i < COUNT; i++) {
    assert_true(corrected[i].corrected_ns >= corrected[i - 1].corrected_ns);
  }
  return status;
}

static double error_s(size_t row) {
  return bore_seconds_between(true_ns[row], corrected[row].estimate_ns);
}

static double rms_error_s(size_t start, size_t end) {
  double squares = 0;
  for (size_t i = start; i < end; i++) squares += error_s(i) * error_s(i);
  return sqrt(squares / (double)(end - start));
}

// Over a few runs, from each one's first stamp on.
static double error_of(bore_arrival_setup setup, bore_clock_method method) {
  double squares = 0;
  for (uint64_t seed = 0; seed < 4; seed++) {
    simulate(setup, seed);
    assert_int_equal(correct((bore_clock_options){.method = method}), BORE_OK);
    assert_int_equal(result.resets + result.strays + result.wraps + result.late, 0);
    assert_int_equal(result.one_sided, !setup.two_sided);
    squares += pow(rms_error_s(0, COUNT), 2) / 4;
  }
  return sqrt(squares);
}

static void the_default_suits_either_kind_of_noise(void **state) {
  const double on_delay_s = error_of(delayed, BORE_CLOCK_AUTO);
  const double on_noise_s = error_of(noisy, BORE_CLOCK_AUTO);
  for (bore_clock_method m = BORE_CLOCK_LEAST_SQUARES; m <= BORE_CLOCK_KALMAN; m++) {
    assert_between(on_delay_s, 0, error_of(delayed, m) / 20);
    assert_between(on_noise_s, 0, 2 * error_of(noisy, m));
  }
}

static void the_sigmas_hold_the_truth(void **state) {
  const struct {
    bore_arrival_setup setup;
    bore_clock_method method;
  } cases[] = {{delayed, BORE_CLOCK_AUTO},
               {{30, 1e-3, .warming_ppm_s = 0.02}, BORE_CLOCK_AUTO},
               {noisy, BORE_CLOCK_AUTO},
               {noisy, BORE_CLOCK_KALMAN}};
  for (size_t c = 0; c < BORE_COUNT_OF(cases); c++) {
    size_t held = 0, count = 0, skews_held = 0;
    for (uint64_t seed = 0; seed < trials(40); seed++) {
      const double skew_ppm = simulate(cases[c].setup, seed);
      correct((bore_clock_options){.method = cases[c].method});
      skews_held += fabs(result.skew_ppm - skew_ppm) < 1.96 * result.skew_sigma_ppm;
      for (size_t i = 20; i < COUNT; i += i / 2, count++) {
        held += fabs(error_s(i)) < 1.96 * corrected[i].sigma_s;
      }
    }
    assert_share(held, count, 0.9, 0.99);
    if (cases[c].setup.warming_ppm_s == 0) assert_share(skews_held, trials(40), 0.85, 1);
  }
}

static void a_wrapping_counter_changes_nothing(void **state) {
  const int64_t periods_ns[] = {65536000, 1LL << 32, SECOND_NS, 16777216000, 60 * SECOND_NS};
  simulate(delayed, 1);
  correct((bore_clock_options){0});
  const int64_t last_ns = corrected[COUNT - 1].corrected_ns;
  for (size_t p = 0; p <= BORE_COUNT_OF(periods_ns); p++) {
    const bool is_given = p == BORE_COUNT_OF(periods_ns);
    const int64_t period_ns = is_given ? 7654321000 : periods_ns[p];
    simulate(delayed, 1);
    const int64_t wraps = pairs[COUNT - 1].sensor_ns / period_ns - pairs[0].sensor_ns / period_ns;
    for (size_t i = 0; i < COUNT; i++) pairs[i].sensor_ns %= period_ns;
    assert_int_equal(correct((bore_clock_options){.wrap_ns = is_given ? period_ns : 0}), BORE_OK);
    assert_int_equal(result.wraps, wraps);
    assert_int_equal(result.resets + result.late + result.strays, 0);
    assert_near(bore_ns_between(last_ns, corrected[COUNT - 1].corrected_ns), 0, 2);
  }
}

static void a_restart_is_followed_whichever_way_the_count_goes(void **state) {
  const struct {
    size_t row;
    int64_t down_ns, count_ns;
  } cases[] = {{3000, 20 * SECOND_NS, 3 * SECOND_NS},
               {3000, SECOND_NS / 10, 0},
               {500, 20 * SECOND_NS, 15 * SECOND_NS},
               {3000, 0, 1700000000 * SECOND_NS}};
  for (size_t c = 0; c < BORE_COUNT_OF(cases); c++) {
    simulate(delayed, c);
    const int64_t first_ns = pairs[0].sensor_ns, restart_ns = pairs[cases[c].row].sensor_ns;
    for (size_t i = 0; i < COUNT; i++) {
      const bool is_after = i >= cases[c].row;
      pairs[i].sensor_ns -= is_after ? restart_ns - cases[c].count_ns : first_ns;
      pairs[i].host_ns += is_after * cases[c].down_ns;
      true_ns[i] += is_after * cases[c].down_ns;
    }
    assert_int_equal(correct((bore_clock_options){0}), BORE_OK);
    assert_int_equal(result.resets, 1);
    assert_int_equal(result.wraps + result.late + result.strays, 0);
    assert_between(rms_error_s(cases[c].row, COUNT), 0, 2e-4);
  }
}

static void overtake(size_t row, size_t by) {
  for (size_t i = row; i < row + by; i++) {
    const bore_stamp_pair pair = pairs[i];
    const int64_t sent_ns = true_ns[i];
    pairs[i] = pairs[i + 1];
    true_ns[i] = true_ns[i + 1];
    pairs[i + 1] = (bore_stamp_pair){pair.sensor_ns, pairs[i].host_ns + 1000, 0};
    true_ns[i + 1] = sent_ns;
  }
}

static void late_messages_are_no_restarts_even_across_a_wrap(void **state) {
  simulate(delayed, 2);
  const int64_t first_ns = pairs[0].sensor_ns;
  for (size_t i = 0; i < COUNT; i++)
    pairs[i].sensor_ns = (pairs[i].sensor_ns - first_ns) % SECOND_NS;
  for (size_t row = 99; row + 10 < COUNT; row += 350) overtake(row, 1 + row % 4);
  assert_int_equal(correct((bore_clock_options){0}), BORE_OK);
  assert_int_equal(result.late, 17);
  assert_int_equal(result.resets + result.strays, 0);
  assert_between(rms_error_s(100, COUNT), 0, 2e-5);
  assert_int_equal(corrected[103].event, BORE_STAMP_LATE);
  assert_near(corrected[103].sigma_s, 0.04, 1e-3);
}

static void a_corrupt_stamp_and_a_stall_leave_the_fit_alone(void **state) {
  simulate(delayed, 3);
  pairs[1000].sensor_ns += 1000 * SECOND_NS;
  pairs[2000].sensor_ns = 0;
  for (size_t i = 3000; i < 3300; i++) pairs[i].host_ns = true_ns[3300] + (int64_t)i - 3300;
  assert_int_equal(correct((bore_clock_options){0}), BORE_OK);
  assert_int_equal(result.strays, 2);
  assert_int_equal(result.resets, 0);
  assert_true(isinf(corrected[1000].sigma_s));
  assert_between(rms_error_s(2001, COUNT), 0, 1e-5);
}

static void a_backlog_at_the_start_is_forgotten(void **state) {
  simulate(delayed, 4);
  for (size_t i = 0; i < 200; i++) pairs[i].host_ns = true_ns[200] + 1000 * ((int64_t)i - 200);
  assert_int_equal(correct((bore_clock_options){0}), BORE_OK);
  assert_int_equal(result.resets, 0);
  assert_between(rms_error_s(400, COUNT), 0, 2e-5);
}

static void a_host_clock_that_is_set_is_followed_or_named(void **state) {
  const int64_t steps_ns[] = {SECOND_NS / 20, -SECOND_NS / 20, 3600 * SECOND_NS, -3600 * SECOND_NS};
  for (size_t s = 0; s < BORE_COUNT_OF(steps_ns); s++) {
    simulate(delayed, s);
    for (size_t i = 3000; i < COUNT; i++) {
      pairs[i].host_ns += steps_ns[s];
      true_ns[i] += steps_ns[s];
    }
    assert_int_equal(correct((bore_clock_options){0}), s < 3 ? BORE_OK : BORE_INCONSISTENT);
    assert_int_equal(result.resets, 1);
    assert_between(fabs(error_s(3100)), 0, 3 * corrected[3100].sigma_s);
    assert_between(rms_error_s(4000, COUNT), 0, 2e-5);
  }
  assert_contains(result.reason.text, "goes back at row 3001");
}

static void a_clock_without_a_crystal_is_followed(void **state) {
  for (bore_clock_method method = BORE_CLOCK_AUTO; method <= BORE_CLOCK_KALMAN; method += 3) {
    simulate(method == BORE_CLOCK_AUTO ? delayed : noisy, 5);
    for (size_t i = 0; i < COUNT; i++) pairs[i].sensor_ns += pairs[i].sensor_ns / 50;
    assert_int_equal(correct((bore_clock_options){.method = method}), BORE_OK);
    assert_int_equal(result.resets, 0);
    assert_near(result.skew_ppm, 1e6 / 1.02 - 1e6, 110);
    assert_between(rms_error_s(500, COUNT), 0, 1e-4);
  }
}

static void the_middle_of_each_exposure_is_given(void **state) {
  const int64_t transfer_ns = 12000000;
  for (int at_end = 0; at_end < 2; at_end++) {
    simulate(delayed, 6);
    for (size_t i = 0; i < COUNT; i++) {
      const int64_t exposure_ns = 2000000 + 1000 * (int64_t)i;
      pairs[i].exposure_s = 1e-9 * (double)exposure_ns;
      pairs[i].sensor_ns += at_end * exposure_ns;
      pairs[i].host_ns += exposure_ns + transfer_ns;
      true_ns[i] += exposure_ns / 2;
    }
    correct((bore_clock_options){.latency_s = 0.012, .stamps_at_end = at_end});
    assert_between(rms_error_s(500, COUNT), 0, 1e-5);
  }
}

static void stamps_that_cannot_be_used_are_refused(void **state) {
  simulate(delayed, 7);
  assert_int_equal(bore_sync_stamps(pairs, 3, NULL, corrected, &result), BORE_UNDERDETERMINED);
  assert_int_equal(bore_sync_stamps(pairs, 0, NULL, corrected, &result), BORE_BAD_INPUT);
  for (size_t i = 0; i < COUNT; i++) pairs[i].sensor_ns *= 1000;
  assert_int_equal(correct((bore_clock_options){0}), BORE_INCONSISTENT);
  assert_contains(result.reason.text, "device's stamps run 1000 times");
  for (size_t i = 0; i < COUNT; i++) pairs[i].sensor_ns /= 1000000;
  assert_int_equal(correct((bore_clock_options){0}), BORE_INCONSISTENT);
  assert_contains(result.reason.text, "host's stamps run 1000 times");
  for (size_t i = 0; i < COUNT; i++) pairs[i].sensor_ns = 5;
  assert_int_not_equal(correct((bore_clock_options){0}), BORE_OK);
  bore_random random = {1};
  for (size_t i = 0; i < COUNT; i++) {
    pairs[i].sensor_ns = (int64_t)bore_random_bits(&random);
    pairs[i].host_ns = (int64_t)bore_random_bits(&random);
  }
  assert_int_equal(correct((bore_clock_options){0}), BORE_INCONSISTENT);
}

static void an_update_allocates_nothing_and_looks_only_back(void **state) {
  simulate(delayed, 8);
  for (bore_clock_method method = 0; bore_clock_method_name(method); method++) {
    const bore_clock_options options = {.method = method, .window_s = 5};
    correct(options);
    bore_clock_sync *sync = NULL;
    assert_int_equal(bore_clock_sync_create(&options, &sync, NULL), BORE_OK);
    const size_t before = allocations_made(ALLOCATION_HEAP);
    for (size_t i = 0; i < COUNT / 2; i++) {
      assert_int_equal(bore_clock_sync_update(sync, pairs[i]).corrected_ns,
                       corrected[i].corrected_ns);
    }
    assert_int_equal(allocations_made(ALLOCATION_HEAP), before);
    bore_clock_sync_destroy(sync);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_default_suits_either_kind_of_noise),
      cmocka_unit_test(the_sigmas_hold_the_truth),
      cmocka_unit_test(a_wrapping_counter_changes_nothing),
      cmocka_unit_test(a_restart_is_followed_whichever_way_the_count_goes),
      cmocka_unit_test(late_messages_are_no_restarts_even_across_a_wrap),
      cmocka_unit_test(a_corrupt_stamp_and_a_stall_leave_the_fit_alone),
      cmocka_unit_test(a_backlog_at_the_start_is_forgotten),
      cmocka_unit_test(a_host_clock_that_is_set_is_followed_or_named),
      cmocka_unit_test(a_clock_without_a_crystal_is_followed),
      cmocka_unit_test(the_middle_of_each_exposure_is_given),
      cmocka_unit_test(stamps_that_cannot_be_used_are_refused),
      cmocka_unit_test(an_update_allocates_nothing_and_looks_only_back),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
