// Degrees, for constants and for text.
#ifndef BORE_MATH_ANGLES_H
#define BORE_MATH_ANGLES_H

#include <math.h>

#define BORE_DEGREE (M_PI / 180)

#endif
