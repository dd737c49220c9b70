#include <stdlib.h>

#include "math/quantile.h"
#include "support/check.h"

enum { MAX_COUNT = 100 };

static int ascending(const void *a, const void *b) {
  const double x = *(const double *)a, y = *(const double *)b;
  return (x > y) - (x < y);
}

static void selection_agrees_with_sorting_among_ties_and_infinities(void **state) {
  bore_random random = {1};
  for (size_t trial = 0; trial < 3000; trial++) {
    const size_t count = 1 + trial % MAX_COUNT, rank = bore_random_index(&random, count);
    double values[MAX_COUNT], sorted[MAX_COUNT];
    for (size_t i = 0; i < count; i++) {
      const double value = round(bore_random_normal(&random) * pow(10, (double)(trial % 7) - 2));
      sorted[i] = values[i] = bore_random_index(&random, 10) ? value : copysign(INFINITY, value);
    }
    qsort(sorted, count, sizeof *sorted, ascending);
    const double selected = bore_select_rank(values, count, rank);
    assert_true(selected == sorted[rank]);
    for (size_t i = 0; i < count; i++)
      assert_true(i < rank ? values[i] <= selected : values[i] >= selected);
    qsort(values, count, sizeof *values, ascending);
    for (size_t i = 0; i < count; i++) assert_true(values[i] == sorted[i]);
  }
}

static void shares_run_from_the_least_to_the_greatest(void **state) {
  double values[] = {5, 1, 4, 2, 3};
  assert_near(bore_quantile(values, 5, 0), 1, 0);
  assert_near(bore_quantile(values, 5, 0.5), 3, 0);
  assert_near(bore_quantile(values, 5, 1), 5, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(selection_agrees_with_sorting_among_ties_and_infinities),
      cmocka_unit_test(shares_run_from_the_least_to_the_greatest),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
