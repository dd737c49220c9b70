// Pages and plots as a program writes them. The tests of --report cover whole reports.
#include <math.h>

#include "report/plot.h"
#include "support/check.h"

// The page of one plot with these dots.
static const char *page_with(bore_axes axes, const bore_xy *dots, size_t count) {
  static char html[1 << 16];
  bore_page page;
  assert_int_equal(bore_page_begin(&page, NULL, "%s", ""), BORE_OK);
  const bore_plot plot = bore_plot_begin(&page, axes);
  bore_plot_dots(&plot, dots, count, 1.5, BORE_INK_BLUE);
  bore_plot_end(&plot);
  fflush(page.html);
  snprintf(html, sizeof html, "%.*s", (int)page.bytes.size, bore_buffer_bytes(&page.bytes).at);
  assert_int_equal(bore_page_end(&page, NULL, NULL), BORE_OK);
  return html;
}

static void dots_become_runs_of_pixels_inside_the_axes(void **state) {
  const bore_axes one_unit_a_pixel = {"", {"", 0, 330}, {"", 0, 280}, .y_stretch = 1};
  const bore_xy dots[] = {{10, 275}, {11, 275}, {11.2, 275}, {12, 275},
                          {4, 0},    {-9, 9},   {NAN, 1},    {1e300, 1}};
  assert_contains(page_with(one_unit_a_pixel, dots, BORE_COUNT_OF(dots)), "M0 0m10 5h2m-8 275h0\"");
}

static void georeferenced_axes_count_from_a_round_value(void **state) {
  const bore_axes axes = {
      "", {"east", 512340, 512350}, {"north", 5412301, 5412309}, .y_stretch = 1};
  const char *html = page_with(axes, NULL, 0);
  assert_contains(html, "east, from 512300<");
  assert_contains(html, ">44<");
  assert_contains(html, "north, from 5412300<");
}

static void the_locale_changes_no_number_and_is_given_back(void **state) {
  assert_non_null(setlocale(LC_NUMERIC, "comma"));
  const bore_axes axes = {"", {"", 0, 1}, {"", 0, 1}, .y_stretch = 1};
  assert_contains(page_with(axes, NULL, 0), "stroke-width=\"1.5\"");
  char text[8];
  snprintf(text, sizeof text, "%.1f", 1.5);
  assert_string_equal(text, "1,5");
  setlocale(LC_NUMERIC, "C");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(dots_become_runs_of_pixels_inside_the_axes),
      cmocka_unit_test(georeferenced_axes_count_from_a_round_value),
      cmocka_unit_test(the_locale_changes_no_number_and_is_given_back),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
