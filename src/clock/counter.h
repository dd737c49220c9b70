// The periods at which devices' counters start over.
#ifndef BORE_CLOCK_COUNTER_H
#define BORE_CLOCK_COUNTER_H

// The shortest usual period that is longer than `least_ns`, or 0.
double bore_usual_period_ns(double least_ns);

#endif
