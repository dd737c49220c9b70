#include "solve/ransac.h"
#include "support/check.h"

enum { COUNT = 200 };

// Points in a plane, and the line y = slope x + offset through some of them.
typedef struct {
  double x[COUNT], y[COUNT];
  bool turns_all_down;
  size_t draws;
} scatter;

typedef struct {
  double slope, offset;
} line;

static bool solve_line(void *context, const uint32_t *sample, void *model) {
  scatter *points = context;
  const uint32_t i = sample[0], j = sample[1];
  assert_true(i != j && i < COUNT && j < COUNT);
  points->draws++;
  const double slope = (points->y[j] - points->y[i]) / (points->x[j] - points->x[i]);
  *(line *)model = (line){slope, points->y[i] - slope * points->x[i]};
  return !points->turns_all_down;
}

static bore_ransac_score score_line(void *context, const void *model) {
  const scatter *points = context;
  const line *fit = model;
  size_t inliers = 0;
  for (size_t i = 0; i < COUNT; i++) {
    inliers += fabs(fit->slope * points->x[i] + fit->offset - points->y[i]) < 1e-6;
  }
  return (bore_ransac_score){(double)inliers, inliers};
}

static bore_ransac_score round_line(void *context, void *model) {
  line *fit = model;
  *fit = (line){round(1e6 * fit->slope) / 1e6, round(1e6 * fit->offset) / 1e6};
  return score_line(context, model);
}

static bore_ransac_problem problem_of(scatter *points, size_t inliers) {
  bore_random random = {5};
  for (size_t i = 0; i < COUNT; i++) {
    points->x[i] = bore_random_between(&random, -1, 1);
    points->y[i] = i < inliers ? 2 * points->x[i] + 1 : bore_random_normal(&random);
  }
  return (bore_ransac_problem){.count = COUNT,
                               .sample_size = 2,
                               .model_bytes = sizeof(line),
                               .max_draws = 100000,
                               .max_models = 100000,
                               .solve = solve_line,
                               .score = score_line,
                               .improve = round_line,
                               .context = points};
}

// log(1e-4) / log(1 - 20 * 19 / (200 * 199)) is 960.05.
static void returns_the_improved_model_after_the_draws_that_it_needs(void **state) {
  scatter points = {0};
  const bore_ransac_problem problem = problem_of(&points, 20);
  line best, trial;
  assert_int_equal(bore_ransac(&problem, &best, &trial).inliers, 20);
  assert_near(best.slope, 2, 0);
  assert_near(best.offset, 1, 0);
  assert_int_equal(points.draws, 961);
}

static void keeps_to_its_limits(void **state) {
  line best, trial;
  scatter clean = {0}, wrong = {0}, refused = {.turns_all_down = true};
  bore_ransac_problem problem = problem_of(&clean, COUNT);
  problem.min_models = 7;
  assert_int_equal(bore_ransac(&problem, &best, &trial).inliers, COUNT);
  assert_int_equal(clean.draws, 7);

  problem = problem_of(&wrong, 0);
  problem.max_models = 50;
  bore_ransac(&problem, &best, &trial);
  assert_int_equal(wrong.draws, 50);

  problem = problem_of(&refused, COUNT);
  assert_true(bore_ransac(&problem, &best, &trial).merit == -INFINITY);
  assert_int_equal(refused.draws, problem.max_draws);
  problem.count = 1;
  assert_true(bore_ransac(&problem, &best, &trial).merit == -INFINITY);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(returns_the_improved_model_after_the_draws_that_it_needs),
      cmocka_unit_test(keeps_to_its_limits),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
