#include "calib/cameras/models.h"

#include <math.h>
#include <string.h>

#include "base/sizes.h"

typedef struct {
  const char *name;
  bore_lens lens;
  bore_model widened;
  size_t stored, fitted;  // Terms of the distortion.
  double start[BORE_MAX_DISTORTION];
  int powers[BORE_MAX_DISTORTION];  // Of the radius, in the share by which each term moves a pixel.
  bool is_exotic;
} model_row;

// The wide lenses start as nearly equidistant: the rational one as a Pade approximant of atan.
static const model_row models[BORE_MODEL_COUNT] = {
    [BORE_MODEL_AUTO] = {.name = "auto"},
    [BORE_MODEL_RADTAN] = {"radtan", BORE_LENS_PINHOLE, BORE_MODEL_PINHOLE, 4, 4,
                           .powers = {2, 4, 1, 1}},
    [BORE_MODEL_PINHOLE] = {"pinhole", BORE_LENS_PINHOLE, .stored = 5, .fitted = 5,
                            .powers = {2, 4, 1, 1, 6}},
    [BORE_MODEL_RADIAL] = {"radial", BORE_LENS_PINHOLE, BORE_MODEL_PINHOLE, 4, 2, .powers = {2, 4}},
    [BORE_MODEL_KANNALA_BRANDT] = {"kannala-brandt", BORE_LENS_KANNALA_BRANDT, .stored = 4,
                                   .fitted = 4, .powers = {2, 4, 6, 8}},
    [BORE_MODEL_RATIONAL] = {"rational", BORE_LENS_PINHOLE, .stored = 8, .fitted = 8,
                             .start = {7.0 / 9, 64.0 / 945, 0, 0, 0, 10.0 / 9, 5.0 / 21},
                             .powers = {2, 4, 1, 1, 6}},
    [BORE_MODEL_EUCM] = {"eucm", BORE_LENS_EUCM, .stored = 2, .fitted = 2, .start = {0.6, 1.1},
                         .is_exotic = true},
    [BORE_MODEL_DOUBLE_SPHERE] = {"double-sphere", BORE_LENS_DOUBLE_SPHERE, .stored = 2,
                                  .fitted = 2, .start = {-0.2, 0.58}, .is_exotic = true},
    [BORE_MODEL_MEI] = {"mei", BORE_LENS_MEI, .stored = 5, .fitted = 5, .start = {1.2},
                        .powers = {0, 2, 4, 1, 1}, .is_exotic = true},
};

// The range of the first two terms, for the lenses that limit them.
static const struct {
  size_t count;
  double low[2], high[2];
} limits[] = {
    [BORE_LENS_MEI] = {1, {0}, {10}},
    [BORE_LENS_EUCM] = {2, {0, 0.01}, {1, 100}},
    [BORE_LENS_DOUBLE_SPHERE] = {2, {-0.9, 0}, {10, 1}},
};

const char *bore_model_name(bore_model model) {
  return (size_t)model < BORE_COUNT_OF(models) ? models[model].name : NULL;
}

bore_unknowns bore_unknowns_of(size_t terms, bool skew) {
  bore_unknowns unknowns = {0};
  for (size_t place = 0; place < BORE_FIRST_TERM + terms; place++) {
    if (place != BORE_SKEW || skew) unknowns.places[unknowns.count++] = (uint8_t)place;
  }
  return unknowns;
}

size_t bore_model_terms(bore_model model) {
  return models[model].fitted;
}

bool bore_model_is_portable(bore_model model) {
  return !models[model].is_exotic;
}

bore_model bore_model_widened(bore_model model) {
  return models[model].widened == BORE_MODEL_AUTO ? model : models[model].widened;
}

void bore_lens_open(bore_camera *lens) {
  const double angle_rad = (lens->lens == BORE_LENS_PINHOLE ? M_PI / 2 : M_PI) - 1e-3;
  lens->valid = (bore_valid_region){angle_rad, sin(angle_rad), cos(angle_rad), INFINITY};
}

bore_camera bore_model_start(bore_model model, const bore_camera *near) {
  bore_camera lens = {.lens = models[model].lens,
                      .fx = 1,
                      .fy = 1,
                      .cx = near->cx,
                      .cy = near->cy,
                      .distortion_count = models[model].stored,
                      .width = near->width,
                      .height = near->height};
  memcpy(lens.distortion, models[model].start, sizeof lens.distortion);
  bore_lens_open(&lens);
  const bore_vec2 wanted = bore_camera_central_focal_px(near),
                  unit = bore_camera_central_focal_px(&lens);
  lens.fx = wanted.x / unit.x;
  lens.fy = wanted.y / unit.y;
  return lens;
}

void bore_lens_step(bore_camera *lens, const bore_unknowns *unknowns, const double *step) {
  double *const matrix[BORE_FIRST_TERM] = {&lens->fx, &lens->fy, &lens->cx, &lens->cy, &lens->skew};
  for (size_t i = 0; i < unknowns->count; i++) {
    const size_t place = unknowns->places[i];
    *(place < BORE_FIRST_TERM ? matrix[place] : &lens->distortion[place - BORE_FIRST_TERM]) +=
        step[i];
  }
  for (size_t i = 0; i < limits[lens->lens].count; i++) {
    const double low = limits[lens->lens].low[i], high = limits[lens->lens].high[i];
    lens->distortion[i] = fmin(fmax(lens->distortion[i], low), high);
  }
}

bool bore_lens_is_pinned(const bore_camera *lens, size_t term, double slope) {
  if (term >= limits[lens->lens].count) return false;
  return lens->distortion[term] ==
         (slope > 0 ? limits[lens->lens].low : limits[lens->lens].high)[term];
}

double bore_lens_corner_radius(const bore_camera *lens) {
  return hypot(fmax(lens->cx, (double)lens->width - lens->cx) / lens->fx,
               fmax(lens->cy, (double)lens->height - lens->cy) / lens->fy);
}

// No term of a real lens moves the image's corner by much more than its distance from the centre.
bore_term_prior bore_model_prior(bore_model model, const bore_camera *lens, double corner_radius,
                                 size_t term) {
  double share = 1;
  for (int i = 0; corner_radius < 1 && i < models[model].powers[term]; i++) share *= corner_radius;
  return (bore_term_prior){lens->distortion[term] - models[model].start[term], 1 / share};
}
