// The parabola through three evenly spaced values.
#ifndef BORE_MATH_PARABOLA_H
#define BORE_MATH_PARABOLA_H

// Its derivatives at the middle value, by steps.
typedef struct {
  double slope, bend;
} bore_parabola;

static inline bore_parabola bore_parabola_through(const double values[3]) {
  return (bore_parabola){(values[2] - values[0]) / 2, values[0] - 2 * values[1] + values[2]};
}

// How many steps from the middle value its top or bottom lies.
static inline double bore_parabola_vertex(bore_parabola parabola) {
  return -parabola.slope / parabola.bend;
}

#endif
