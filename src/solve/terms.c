#include "solve/terms.h"

#include <string.h>

#include "base/sizes.h"

bore_sums bore_sums_start(const bore_problem *problem, bore_normal_equations *equations) {
  const bore_sums sums = {bore_envelope_of(problem), equations};
  equations->cost = 0;
  memset(equations->gradient, 0, problem->size * sizeof(double));
  memset(equations->information, 0, bore_envelope_entries(&sums.shape) * sizeof(double));
  return sums;
}

// The local information times the derivatives.
static void weigh(const bore_local_cost *local, const bore_derivatives *term,
                  double weighted[][BORE_TERM_COLUMNS]) {
  for (size_t v = 0; v < local->size; v++) {
    memset(weighted[v], 0, term->count * sizeof(double));
    for (size_t w = 0; w < local->size; w++) {
      const double weight = w <= v ? local->information[v][w] : local->information[w][v];
      if (weight == 0) continue;
      for (size_t j = 0; j < term->count; j++) weighted[v][j] += weight * term->by[w][j];
    }
  }
}

// Adds the lower triangle of by' weighted, by runs of neighbouring columns. `size` is the number of
// values: where it is a constant, their loop unrolls and the one along a run takes vectors.
static inline void add_products(const bore_sums *sums, const bore_derivatives *term,
                                double weighted[][BORE_TERM_COLUMNS], size_t size) {
  size_t run_ends[BORE_TERM_COLUMNS];
  for (size_t j = term->count; j-- > 0;) {
    const bool goes_on = j + 1 < term->count && term->columns[j + 1] == term->columns[j] + 1;
    run_ends[j] = goes_on ? run_ends[j + 1] : j + 1;
  }
  for (size_t i = 0; i < term->count; i++) {
    double *row = sums->equations->information + bore_envelope_row(&sums->shape, term->columns[i]);
    double by[BORE_TERM_VALUES];
    for (size_t v = 0; v < size; v++) by[v] = term->by[v][i];
    for (size_t first = 0; first <= i; first = run_ends[first]) {
      double *restrict run = row + term->columns[first] - first;
      const size_t end = bore_min_size(run_ends[first], i + 1);
      for (size_t j = first; j < end; j++) {
        double product = 0;
        for (size_t v = 0; v < size; v++) product += by[v] * weighted[v][j];
        run[j] += product;
      }
    }
  }
}

void bore_add_term(bore_sums *sums, const bore_local_cost *local, const bore_derivatives *term) {
  bore_normal_equations *equations = sums->equations;
  equations->cost += local->cost;
  for (size_t i = 0; i < term->count; i++) {
    double slope = 0;
    for (size_t v = 0; v < local->size; v++) slope += term->by[v][i] * local->gradient[v];
    equations->gradient[term->columns[i]] += slope;
  }
  if (!equations->information) return;

  double weighted[BORE_TERM_VALUES][BORE_TERM_COLUMNS];
  weigh(local, term, weighted);
  if (local->size == 3) {
    add_products(sums, term, weighted, 3);
  } else if (local->size == BORE_TERM_VALUES) {
    add_products(sums, term, weighted, BORE_TERM_VALUES);
  } else {
    add_products(sums, term, weighted, local->size);
  }
}

void bore_add_row(bore_sums *sums, size_t count, const size_t *columns, const double *by,
                  double residual, double sigma) {
  const double weight = 1 / (sigma * sigma);
  const bore_local_cost local = {1, weight * residual * residual, {weight * residual}, {{weight}}};
  bore_derivatives term;
  term.count = count;
  memcpy(term.columns, columns, count * sizeof *columns);
  memcpy(term.by[0], by, count * sizeof *by);
  bore_add_term(sums, &local, &term);
}

void bore_add_prior(bore_sums *sums, size_t column, double excess, double sigma) {
  bore_add_row(sums, 1, &column, (double[]){1}, excess, sigma);
}
