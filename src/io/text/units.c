#include "io/text/units.h"

#include <math.h>

#include "base/sizes.h"
#include "io/text/span.h"

#define GRAVITY_M_S2 9.80665

// The degree sign in UTF-8, and as a Western and a Chinese spreadsheet save it in plain CSV.
#define DEGREE_SIGNS(per) "\xC2\xB0" per " \xB0" per " \xA1\xE3" per

static const struct {
  bore_dimension dimension;
  const char *names;
  double si;
} units[] = {
    {BORE_LENGTH, "m metre metres meter meters", 1},
    {BORE_LENGTH, "mm millimetre millimetres millimeter millimeters", 1e-3},
    {BORE_LENGTH, "cm centimetre centimetres centimeter centimeters", 1e-2},
    {BORE_LENGTH, "um µm μm", 1e-6},
    {BORE_LENGTH, "km", 1e3},
    {BORE_LENGTH, "in inch inches", 0.0254},
    {BORE_LENGTH, "ft foot feet", 0.3048},
    {BORE_AREA, "m^2 m²", 1},
    {BORE_AREA, "cm^2 cm²", 1e-4},
    {BORE_AREA, "mm^2 mm²", 1e-6},
    {BORE_TIME, "s sec secs second seconds", 1},
    {BORE_TIME, "ms msec millis milliseconds", 1e-3},
    {BORE_TIME, "us usec micros microseconds µs μs", 1e-6},
    {BORE_TIME, "ns nsec nsecs nanosec nanoseconds", 1e-9},
    {BORE_ANGLE, "rad rads radian radians", 1},
    {BORE_ANGLE, "deg degs degree degrees " DEGREE_SIGNS(""), M_PI / 180},
    {BORE_SPEED, "m/s m_s^-1 mps", 1},
    {BORE_SPEED, "mm/s", 1e-3},
    {BORE_SPEED, "cm/s", 1e-2},
    {BORE_SPEED, "km/h kph", 1 / 3.6},
    {BORE_TURN_RATE, "rad/s rad_s^-1 rad/sec radps rad", 1},
    {BORE_TURN_RATE, "deg/s deg_s^-1 deg/sec dps deg " DEGREE_SIGNS("/s"), M_PI / 180},
    {BORE_ACCELERATION, "m/s^2 m_s^-2 m/s/s mps2 m/s²", 1},
    {BORE_ACCELERATION, "g", GRAVITY_M_S2},
    {BORE_ACCELERATION, "mg", GRAVITY_M_S2 / 1000},
    {BORE_PIXELS, "px pixel pixels", 1},
};

double bore_unit_size(const char *text, bore_dimension dimension) {
  if (bore_name_among(text, "-")) return 0;
  for (size_t i = 0; i < BORE_COUNT_OF(units); i++) {
    if (units[i].dimension != dimension) continue;
    if (bore_name_among(text, units[i].names)) return units[i].si;
  }
  return NAN;
}

bool bore_is_unit(const char *text) {
  for (size_t i = 0; i < BORE_COUNT_OF(units); i++) {
    if (bore_name_among(text, units[i].names)) return true;
  }
  return false;
}

const char *bore_usual_units(bore_dimension dimension) {
  static const char *const usual[] = {
      [BORE_UNITLESS] = "none",
      [BORE_LENGTH] = "m, cm, mm, um, km, in or ft",
      [BORE_AREA] = "m^2, cm^2 or mm^2",
      [BORE_TIME] = "s, ms, us or ns",
      [BORE_ANGLE] = "rad or deg",
      [BORE_SPEED] = "m/s, cm/s, mm/s or km/h",
      [BORE_TURN_RATE] = "rad/s or deg/s",
      [BORE_ACCELERATION] = "m/s^2 or g",
      [BORE_PIXELS] = "px",
  };
  return usual[dimension];
}
