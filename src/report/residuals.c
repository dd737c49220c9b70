#include "report/residuals.h"

#include "base/sizes.h"
#include "describe/summary.h"
#include "math/quantile.h"
#include "math/vec3.h"
#include "report/plot.h"

enum { BINS_PER_GRADE = 10, BINS = BINS_PER_GRADE * BORE_INK_GRADES };

// The end of the histogram: a round distance that nearly every residual lies below.
static double end_of_range_m(const bore_residuals *residuals, bore_arena *arena) {
  double *sizes_m = BORE_NEW(arena, double, residuals->count);
  size_t count = 0;
  for (size_t i = 0; sizes_m && i < residuals->count; i++) {
    if (isfinite(residuals->distances_m[i])) sizes_m[count++] = fabsf(residuals->distances_m[i]);
  }
  const double most_m = count ? bore_quantile(sizes_m, count, 0.97) : 0;
  if (most_m == 0) return 1e-3;
  const double unit_m = pow(10, floor(log10(most_m))) / 2;
  return ceil(most_m / unit_m) * unit_m;
}

// The last bin also takes what lies past the end. BINS stands for no distance.
static size_t bin_of(float distance_m, double end_m) {
  if (!isfinite(distance_m)) return BINS;
  return (size_t)fmin(BINS - 1, BINS * fabsf(distance_m) / end_m);
}

static bore_ink ink_of(size_t bin) {
  return bin == BINS ? BORE_INK_GREY : (bore_ink)(BORE_INK_FIRST_GRADE + bin / BINS_PER_GRADE);
}

static void draw_histogram(bore_page *page, const size_t counts[BINS], double end_m) {
  size_t tallest = 4;  // Keeps the ticks whole.
  for (size_t bin = 0; bin < BINS; bin++) tallest = bore_max_size(tallest, counts[bin]);
  const bool in_metres = end_m >= 1;
  const double end = in_metres ? end_m : 1e3 * end_m;
  bore_page_begin_row(page);
  const bore_plot plot =
      bore_plot_begin(page, (bore_axes){"Distances; the last bar includes all larger ones",
                                        {in_metres ? "distance (m)" : "distance (mm)", 0, end},
                                        {"points", 0, 1.05 * (double)tallest},
                                        .wide = true});
  for (size_t bin = 0; bin < BINS; bin++) {
    const double left = (double)bin * end / BINS;
    bore_plot_bar(&plot, (bore_xy){left, 0},
                  (bore_xy){left + 0.92 * end / BINS, (double)counts[bin]}, ink_of(bin));
  }
  bore_plot_end(&plot);
  bore_page_end_row(page);
}

static void draw_legend(bore_page *page, const char *unmatched, size_t unmatched_count,
                        size_t count, double end_m) {
  bore_phrase labels[BORE_INK_GRADES + 1];
  bore_key keys[BORE_INK_GRADES + 1];
  for (size_t grade = 0; grade < BORE_INK_GRADES; grade++) {
    const bool is_last = grade + 1 == BORE_INK_GRADES;
    const double edge_m = (double)(is_last ? grade : grade + 1) * end_m / BORE_INK_GRADES;
    labels[grade] =
        bore_phrase_from("%s %s", is_last ? "over" : "under", bore_phrase_length(edge_m).text);
  }
  labels[BORE_INK_GRADES] = bore_phrase_from(
      "%s (%.0f%%)", unmatched, 100 * (double)unmatched_count / (double)bore_max_size(1, count));
  for (size_t i = 0; i < BORE_COUNT_OF(keys); i++) {
    keys[i] = (bore_key){ink_of(i * BINS_PER_GRADE), labels[i].text};
  }
  bore_page_legend(page, keys, BORE_COUNT_OF(keys));
}

static bore_layer layer_of(const bore_residuals *residuals, bore_ink ink, double end_m,
                           bore_arena *arena) {
  bore_vec3 *points = BORE_NEW(arena, bore_vec3, residuals->count);
  size_t count = 0;
  for (size_t i = 0; points && i < residuals->count; i++) {
    const bore_ink own = ink_of(bin_of(residuals->distances_m[i], end_m));
    if (own == ink) points[count++] = residuals->points[i];
  }
  return (bore_layer){points, count, .ink = ink};
}

void bore_page_residuals(bore_page *page, const bore_residuals *residuals, bore_bounds bounds,
                         bore_arena *arena) {
  const double end_m = end_of_range_m(residuals, arena);
  size_t counts[BINS + 1] = {0};
  for (size_t i = 0; i < residuals->count; i++) counts[bin_of(residuals->distances_m[i], end_m)]++;

  // Large residuals are drawn last, so that small ones do not hide them.
  bore_layer layers[1 + BORE_INK_GRADES] = {layer_of(residuals, BORE_INK_GREY, end_m, arena)};
  for (size_t grade = 0; grade < BORE_INK_GRADES; grade++) {
    layers[1 + grade] = layer_of(residuals, ink_of(grade * BINS_PER_GRADE), end_m, arena);
  }
  bore_page_section(page, "Residuals", residuals->guide);
  draw_legend(page, residuals->unmatched, counts[BINS], residuals->count, end_m);
  bore_page_views(page, layers, BORE_COUNT_OF(layers), bounds, NULL, arena);
  draw_histogram(page, counts, end_m);
}
