// Decoding CameraInfo.
#include "io/recording/message/camera.h"

#include "io/recording/message/wire.h"
#include "io/text/span.h"

enum { MOST_COEFFICIENTS = 64 };

typedef struct {
  uint32_t size[2];  // The height, and then the width.
  char model[BORE_FRAME_BYTES];
  double coefficients[MOST_COEFFICIENTS];
  size_t count;
  double k[9], r[9], p[12];
  uint32_t binning_x, binning_y;
  uint32_t crop_x, crop_y, crop_height, crop_width;
} camera_info;

static void take_fields(bore_wire *wire, camera_info *info) {
  bore_wire_numbers(wire, info->size, 2, sizeof *info->size);
  bore_wire_text(wire, info->model);
  info->count = bore_wire_count(wire, sizeof(double));
  wire->rest.overrun |= info->count > MOST_COEFFICIENTS;
  if (wire->rest.overrun) return;
  bore_wire_numbers(wire, info->coefficients, info->count, sizeof(double));
  BORE_WIRE_DOUBLES(wire, info->k);
  BORE_WIRE_DOUBLES(wire, info->r);
  BORE_WIRE_DOUBLES(wire, info->p);
  info->binning_x = bore_wire_whole(wire);
  info->binning_y = bore_wire_whole(wire);
  info->crop_x = bore_wire_whole(wire);
  info->crop_y = bore_wire_whole(wire);
  info->crop_height = bore_wire_whole(wire);
  info->crop_width = bore_wire_whole(wire);
  bore_wire_byte(wire);  // Whether to rectify the cropped part.
}

// Drivers pad the list with zeros, also for a fisheye.
static bore_status set_lens(const bore_wire *wire, const camera_info *info, bore_camera *camera) {
  size_t used = info->count;
  while (used > 0 && info->coefficients[used - 1] == 0) used--;
  const bool is_fisheye = bore_name_among(info->model, "equidistant fisheye kannala_brandt");
  const bool is_pinhole = bore_name_among(info->model, "plumb_bob rational_polynomial radtan");
  if (!is_fisheye && !is_pinhole && used > 0) {
    return bore_wire_refuse(wire,
                            "the distortion_model \"%s\" is not supported; calibrate it as "
                            "plumb_bob, rational_polynomial or equidistant",
                            info->model);
  }
  const size_t most = is_fisheye ? 4 : BORE_MAX_DISTORTION;
  if (used > most) {
    return bore_wire_refuse(wire, "%s does not take %zu coefficients; correct the camera's file",
                            info->model, used);
  }
  camera->lens = is_fisheye ? BORE_LENS_KANNALA_BRANDT : BORE_LENS_PINHOLE;
  camera->distortion_count = is_fisheye || info->count > most ? most : info->count;
  memcpy(camera->distortion, info->coefficients, used * sizeof(double));
  return BORE_OK;
}

// The matrix is that of the whole sensor. A binned pixel's centre is the mean of those within it.
static void set_matrix(const camera_info *info, bore_camera *camera) {
  const uint32_t across = info->binning_x > 1 ? info->binning_x : 1;
  const uint32_t down = info->binning_y > 1 ? info->binning_y : 1;
  camera->fx = info->k[0] / across;
  camera->skew = info->k[1] / across;
  camera->cx = (info->k[2] - info->crop_x - (across - 1) / 2.0) / across;
  camera->fy = info->k[4] / down;
  camera->cy = (info->k[5] - info->crop_y - (down - 1) / 2.0) / down;
  camera->width = (info->crop_width > 0 ? info->crop_width : info->size[1]) / across;
  camera->height = (info->crop_height > 0 ? info->crop_height : info->size[0]) / down;
}

bore_status bore_decode_lens(const bore_message *message, bore_camera_message *lens,
                             bore_reason *reason) {
  *lens = (bore_camera_message){0};
  bore_camera *camera = &lens->camera;
  bore_wire wire;
  camera_info info = {0};
  bore_status status = bore_wire_open(&wire, message, BORE_MESSAGE_CAMERA, &lens->header, reason);
  if (status != BORE_OK) return status;
  take_fields(&wire, &info);
  status = bore_wire_close(&wire);
  if (status == BORE_OK && info.k[0] == 0) {
    return bore_wire_refuse(&wire, "its matrix is zero, as the camera was never calibrated; do so");
  }
  if (status == BORE_OK) status = set_lens(&wire, &info, camera);
  if (status != BORE_OK) return status;
  set_matrix(&info, camera);
  lens->has_baseline = info.p[3] != 0 || info.p[7] != 0;
  bore_reason cause;
  if (bore_camera_prepare(camera, &cause) == BORE_OK) return BORE_OK;
  return bore_wire_refuse(&wire, "%s", cause.text);
}

bore_status bore_decode_camera(const bore_message *message, bore_camera *camera,
                               bore_reason *reason) {
  bore_camera_message lens;
  const bore_status status = bore_decode_lens(message, &lens, reason);
  *camera = lens.camera;
  return status;
}
