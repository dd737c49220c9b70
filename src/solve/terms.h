// Adds up the normal equations of a large problem from terms that each touch a few unknowns.
#ifndef BORE_SOLVE_TERMS_H
#define BORE_SOLVE_TERMS_H

#include "math/mat3.h"
#include "solve/minimize.h"

enum { BORE_TERM_VALUES = 7, BORE_TERM_COLUMNS = 48 };

// If the equations have no information, only the cost and the gradient are added up.
typedef struct {
  bore_envelope shape;
  bore_normal_equations *equations;
} bore_sums;

// A cost in a few values, such as a residual or a camera's pose, with its own normal equations.
typedef struct {
  size_t size;
  double cost, gradient[BORE_TERM_VALUES];
  double information[BORE_TERM_VALUES][BORE_TERM_VALUES];  // Only the lower triangle is read.
} bore_local_cost;

// The derivatives of those values by some unknowns. Start with a count of zero.
typedef struct {
  size_t count, columns[BORE_TERM_COLUMNS];  // Ascending.
  double by[BORE_TERM_VALUES][BORE_TERM_COLUMNS];
} bore_derivatives;

// Clears the equations.
bore_sums bore_sums_start(const bore_problem *problem, bore_normal_equations *equations);

// Appends a run of unknowns, whose derivatives the caller must write. Returns the first's place.
static inline size_t bore_append_columns(bore_derivatives *term, size_t first, size_t count) {
  const size_t place = term->count;
  for (size_t i = 0; i < count; i++) term->columns[term->count++] = first + i;
  return place;
}

static inline void bore_set_column(bore_derivatives *term, size_t value, size_t place,
                                   bore_vec3 column) {
  term->by[value][place] = column.x;
  term->by[value + 1][place] = column.y;
  term->by[value + 2][place] = column.z;
}

static inline void bore_set_block(bore_derivatives *term, size_t value, size_t place, double factor,
                                  bore_mat3 block) {
  for (size_t i = 0; i < 3; i++) {
    for (size_t j = 0; j < 3; j++) term->by[value + i][place + j] = factor * block.m[i][j];
  }
}

void bore_add_term(bore_sums *sums, const bore_local_cost *local, const bore_derivatives *term);

// One residual with a Gaussian error, and its derivatives by `count` unknowns.
void bore_add_row(bore_sums *sums, size_t count, const size_t *columns, const double *by,
                  double residual, double sigma);

// The same for one unknown, which lies `excess` from where it is expected.
void bore_add_prior(bore_sums *sums, size_t column, double excess, double sigma);

#endif
