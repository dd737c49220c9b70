// Checks a least-squares problem's derivatives against differences of its cost, taken through its
// own `retract`. Call these at random states: many wrong Jacobians are right at the identity.
// Tolerances are shares of the greatest size that each value could have.
#ifndef BORE_TESTS_DERIVATIVES_H
#define BORE_TESTS_DERIVATIVES_H

#include "solve/minimize.h"

// At a state whose cost is not zero.
void assert_gradient_matches(const bore_problem *problem, const void *state, double step,
                             double tolerance);

// At a state whose residuals are zero. Only there is the information the cost's curvature.
void assert_information_matches(const bore_problem *problem, const void *state, double step,
                                double tolerance);

#endif
