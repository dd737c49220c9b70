// The names of the numbers in a row, for tables and bindings.
#include <boresight/armor.h>

#include "base/sizes.h"

// clang-format off
#define COLUMN(name, member) {name, offsetof(bore_track_row, member)}
#define COLUMNS(prefix, vector) \
  COLUMN(prefix "x", vector.x), COLUMN(prefix "y", vector.y), COLUMN(prefix "z", vector.z) // NOLINT
// clang-format on

static const bore_track_column columns[] = {
    COLUMNS("", position_m),
    COLUMN("yaw", yaw_rad),
    COLUMN("yaw_sigma", yaw_sigma_rad),
    COLUMNS("q", rotation),
    COLUMN("qw", rotation.w),
    COLUMNS("c", centre_m),
    COLUMN("yaw_rate", yaw_rate_rad_s),
    COLUMNS("v", velocity_m_s),
    COLUMN("radius", radius_m),
    COLUMN("position_sigma", position_sigma_m),
    COLUMN("centre_sigma", centre_sigma_m),
    COLUMN("velocity_sigma", velocity_sigma_m_s),
    COLUMN("yaw_rate_sigma", yaw_rate_sigma_rad_s),
    COLUMN("radius_sigma", radius_sigma_m),
    COLUMN("rmse_px", rmse_px),
    COLUMN("track", track),
    COLUMN("plate", plate),
    COLUMN("frames_seen", frames_seen),
    COLUMNS("plate0_", plates_m[0]),
    COLUMNS("plate1_", plates_m[1]),
    COLUMNS("plate2_", plates_m[2]),
    COLUMNS("plate3_", plates_m[3]),
};

const bore_track_column *bore_track_column_at(size_t index) {
  return index < BORE_COUNT_OF(columns) ? &columns[index] : NULL;
}
