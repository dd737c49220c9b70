#include "describe/pictures_to_add.h"

#include <math.h>

#include "base/status.h"

enum { ENOUGH_VIEWS = 10, ENOUGH_SHARED_VIEWS = 6 };

static const double ENOUGH_TILT_RAD = 40 * M_PI / 180;
static const double VAGUE_PX = 1;

// Which third of the image a cell lies in, with the outer two narrowed to the rim.
static size_t band_of(size_t cell, size_t cells) {
  return (size_t)(cell >= cells / 4) + (cell >= cells - cells / 4);
}

// A part of the image needs views if the lens is vague somewhere there that no board has reached.
static void advise_places(const bore_calibrated_camera *camera, bore_reason *line) {
  static const char *const places[3][3] = {
      {"top left corner", "top edge", "top right corner"},
      {"left edge", "centre", "right edge"},
      {"bottom left corner", "bottom edge", "bottom right corner"}};
  double worst_px[3][3] = {0};
  for (size_t row = 0; row < BORE_MAP_ROWS; row++) {
    for (size_t column = 0; column < BORE_MAP_COLUMNS; column++) {
      double *worst = &worst_px[band_of(row, BORE_MAP_ROWS)][band_of(column, BORE_MAP_COLUMNS)];
      if (camera->coverage[row][column] == 0)
        *worst = fmax(*worst, camera->projection_sigma_px[row][column]);
    }
  }
  const double limit_px = fmax(VAGUE_PX, camera->worst_sigma_px / 5);
  for (size_t i = 0; i < 9; i++) {
    if (worst_px[i / 3][i % 3] <= limit_px) continue;
    bore_reason_append(line, "%s%s", line->text[0] ? ", " : "pictures with the board at the ",
                       places[i / 3][i % 3]);
  }
}

bore_advice bore_pictures_to_add(const bore_calibrate_cameras_result *result, size_t camera) {
  static const char *const turns[2] = {"up and down", "to the left and to the right"};
  const bore_calibrated_camera *own = result->cameras + camera;
  bore_advice advice = {0};
  if (result->camera_count > 1 && own->shared_views < ENOUGH_SHARED_VIEWS) {
    bore_reason_append(advice.lines + advice.count++,
                       "pictures that another camera takes at the same instant; it has %zu",
                       own->shared_views);
  }
  if (own->model == BORE_MODEL_AUTO) return advice;
  if (own->views < ENOUGH_VIEWS) {
    bore_reason_append(advice.lines + advice.count++, "pictures until there are %d or more",
                       ENOUGH_VIEWS);
  }
  for (size_t axis = 0; axis < 2; axis++) {
    if (own->tilt_rad[axis] >= ENOUGH_TILT_RAD) continue;
    bore_reason_append(advice.lines + advice.count++,
                       "pictures with the board tilted %s by 30 degrees or so", turns[axis]);
  }
  advise_places(own, advice.lines + advice.count);
  advice.count += advice.lines[advice.count].text[0] != '\0';
  return advice;
}
