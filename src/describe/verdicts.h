// How each sensor fared against the others.
#ifndef BORE_DESCRIBE_VERDICTS_H
#define BORE_DESCRIBE_VERDICTS_H

#include <boresight/rig.h>

#include "describe/summary.h"

bore_value bore_verdict_records(bore_sensor_verdicts verdicts);

// Writes a line for each sensor that has rejected rows.
void bore_summary_verdicts(FILE *text, bore_sensor_verdicts verdicts);

#endif
