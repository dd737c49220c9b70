#include "shutter.h"

#include <math.h>
#include <string.h>

#include "base/nanoseconds.h"
#include "base/status.h"
#include "io/text/number.h"
#include "math/vec3.h"
#include "motion.h"

static bool parse_rate(const char *text, bore_vec3 *rate_rad_s) {
  double values[3];
  for (int axis = 0; axis < 3; axis++) {
    bore_number number;
    text = bore_parse_number(text + strspn(text, " "), false, &number);
    if (!text || *text++ != (axis < 2 ? ',' : '\0')) return false;
    values[axis] = number.real;
  }
  *rate_rad_s = bore_vec3_from(values);
  return bore_norm(*rate_rad_s) < 35;  // The range of a gyro.
}

static bool parse_time(const char *text, int64_t *stamp_ns) {
  bore_number number;
  if (!bore_cell_number(bore_span_of(text), &number) || !isfinite(number.real)) return false;
  const bool is_in_ns = number.is_whole && number.real > 1e17;
  *stamp_ns = is_in_ns ? number.whole : bore_stamp_after(0, number.real);
  return true;
}

bore_status cli_read_turning(cli_call *call, cli_turning *turning,
                             const bore_sensor *const *cameras, size_t count) {
  if (turning->imu && turning->rate) return cli_wrong_usage(call, "give --imu or --rate, not both");
  if (turning->rate && !parse_rate(turning->rate, &turning->rate_rad_s))
    return cli_wrong_usage(call, "--rate takes radians a second about x, y and z, as in 0,0.5,0");
  if (turning->time && !(turning->imu && parse_time(turning->time, &turning->stamp_ns)))
    return cli_wrong_usage(call, "--time goes with --imu, and takes seconds, or Unix time in ns");
  bool rolls = false, is_measured = false;
  for (size_t i = 0; i < count; i++) {
    rolls |= cameras[i]->line_delay_s != 0;
    is_measured |= cameras[i]->line_delay_sigma_s > 0;
  }
  if (!cli_turning_is_given(turning)) {
    if (rolls) cli_warn(call, "the shutter rolls; if the camera turned, give --imu or --rate");
    return BORE_OK;
  }
  if (!rolls && !is_measured) {
    return bore_fail(
        &call->reason, BORE_BAD_INPUT,
        "the file has no line delay for %s; find it with calibrate rig or calibrate imu",
        cameras[0]->name);
  }
  if (turning->rate && count > 1)
    return cli_wrong_usage(call, "--rate is along one camera's axes; for several, give --imu");
  return turning->imu ? cli_read_imu(call, turning->imu, &turning->samples) : BORE_OK;
}

bore_status cli_shutter_at(const cli_turning *turning, const bore_rig *rig,
                           const bore_sensor *camera, const int64_t *stamp_ns,
                           bore_shutter *shutter, bore_reason *reason) {
  *shutter = (bore_shutter){turning->rate ? camera->line_delay_s : 0, turning->rate_rad_s};
  if (!turning->imu || camera->line_delay_s == 0) return BORE_OK;
  if (!stamp_ns == !turning->time) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     stamp_ns
                         ? "the input has its own stamps; leave out --time"
                         : "--imu needs the image's stamp, and the input has none; give --time");
  }
  return bore_rig_shutter(rig, camera->name, NULL, &turning->samples.imu,
                          turning->time ? turning->stamp_ns : *stamp_ns, shutter, reason);
}

bool cli_stamp_of_name(const char *path, int64_t *stamp_ns) {
  const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
  bore_number number;
  if (!bore_cell_number((bore_span){name, name + strcspn(name, ".")}, &number)) return false;
  *stamp_ns = number.whole;
  return number.is_whole && number.whole > 1000000;  // Frames are numbered with less.
}
