#include "io/text/ros_echo.h"

#include "base/sizes.h"
#include "base/status.h"

#define POSE "x,y,z,qx,qy,qz,qw"
#define TWIST "vx,vy,vz,wx,wy,wz"

// What follows a message's stamp and frame: runs of named columns, each with the unnamed after it.
static const struct {
  size_t column_count;
  struct {
    const char *names;
    size_t unnamed;
  } runs[3];
} messages[] = {
    {9, {{TWIST, 0}}},                                             // TwistStamped.
    {10, {{POSE, 0}}},                                             // PoseStamped.
    {11, {{"child," POSE, 0}}},                                    // TransformStamped.
    {40, {{"qx,qy,qz,qw", 9}, {"wx,wy,wz", 9}, {"ax,ay,az", 9}}},  // Imu.
    {46, {{POSE, 36}}},                                            // PoseWithCovarianceStamped.
    {89, {{"child," POSE, 36}, {TWIST, 36}}},                      // Odometry.
};

// Whole seconds, whole nanoseconds, and a frame's name or nothing.
static bool starts_with_header(const bore_rows *rows) {
  const bore_column *nanoseconds = &rows->columns[1], *frame = &rows->columns[2];
  if (rows->separator != ',' || rows->columns[0].is_real || nanoseconds->is_real) return false;
  int64_t most = 0;
  for (size_t i = 0; i < rows->count; i++) {
    if (nanoseconds->cells[i].whole > most) most = nanoseconds->cells[i].whole;
  }
  return most >= 1000000 && most < 1000000000 &&
         frame->text_count + frame->empty_count == rows->count;
}

bore_reason bore_ros_echo_header(const bore_rows *rows) {
  bore_reason header = {{0}};
  for (size_t m = 0; m < BORE_COUNT_OF(messages); m++) {
    if (messages[m].column_count != rows->column_count || !starts_with_header(rows)) continue;
    bore_reason_append(&header, "sec,nanosec,frame_id");
    for (size_t r = 0; r < 3 && messages[m].runs[r].names; r++) {
      bore_reason_append(&header, ",%s", messages[m].runs[r].names);
      for (size_t k = 0; k < messages[m].runs[r].unnamed; k++) bore_reason_append(&header, ",");
    }
  }
  return header;
}
