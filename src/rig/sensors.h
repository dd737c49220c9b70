// What the files of the rig module share.
#ifndef BORE_RIG_SENSORS_H
#define BORE_RIG_SENSORS_H

#include <boresight/rig.h>

// bore_rig_find(), with a refusal that lists the rig's names.
bore_status bore_rig_expect(const bore_rig *rig, const char *name, bore_sensor **sensor,
                            bore_reason *reason);

// Refuses a covariance with an entry that is not finite, or a negative variance.
bore_status bore_check_covariance(const double *values, size_t size, const char *name,
                                  bore_reason *reason);

// Refuses a name that a sensor cannot have.
bore_status bore_check_sensor_name(const char *name, bore_reason *reason);

// Checks all but the sensor's mount and clock.
bore_status bore_check_sensor(const bore_rig *rig, const bore_sensor *sensor, bore_reason *reason);

#endif
