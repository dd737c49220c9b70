// Saddle points of an image's brightness: the places where a board's corners may be.
#ifndef BORE_DETECT_SADDLES_H
#define BORE_DETECT_SADDLES_H

#include "image/pyramid.h"

typedef struct {
  float x, y;      // In the plane's pixels.
  float strength;  // About the contrast of a sharp corner that is curved as much.
  float axis[2];   // The cosine and sine of twice the angle of the bright diagonal.
  float merit;     // Greater for one that is more likely a corner.
} bore_saddle;

// The same by member, for vectors.
typedef struct {
  float *x, *y, *strength, *cosine, *sine;
} bore_saddle_columns;

typedef struct {
  const bore_plane *plane;
  bore_simd simd;
  bore_saddle *all;  // By y.
  bore_saddle_columns columns;
  size_t count;
} bore_saddles;

// Keeps the best, up to a number that depends on the plane's size.
bool bore_find_saddles(bore_work *work, const bore_plane *plane, float least_strength,
                       bore_saddles *saddles);

// The share of the variance, on a ring, that is the same on opposite sides. Around a corner that is
// all of it; the saddles of texture and of noise have less. NaN at the plane's rim.
float bore_saddle_symmetry(const bore_plane *plane, const bore_saddle *saddle, int radius);

// The saddle nearest to a pixel of the full image, within `reach_px`, that is brighter along
// `bright` than across it, unless that is zero. NULL if there is none.
const bore_saddle *bore_saddle_near(const bore_saddles *saddles, bore_vec2 pixel, double reach_px,
                                    bore_vec2 bright);

enum { BORE_MOST_OPPOSITES = 12 };

// Writes saddles of a like strength and the opposite colours, the nearest first. Returns how many.
size_t bore_saddle_opposites(const bore_saddles *saddles, const bore_saddle *centre, float reach,
                             const bore_saddle *opposites[BORE_MOST_OPPOSITES]);

static inline bore_vec2 bore_saddle_pixel(const bore_saddles *saddles, const bore_saddle *saddle) {
  return bore_image_from_plane(saddles->plane, (bore_vec2){saddle->x, saddle->y});
}

// Rows of floats, each with room for a row of the plane and two vectors more.
typedef struct {
  float *above, *middle, *below;  // Smoothed.
  float *scratch;
} bore_smooth_rows;

// Smooths row `y`, which lies two or more from the top and the bottom, into `rows->below`.
BORE_DECLARE_KERNEL(void, bore_smooth_row,
                    (const bore_plane *plane, int y, const bore_smooth_rows *rows));

// Writes the saddles of the middle row, with `y` counted from that row. Returns how many.
BORE_DECLARE_KERNEL(size_t, bore_saddles_in_row,
                    (const bore_smooth_rows *rows, int width, float least_strength,
                     bore_saddle *saddles));

typedef struct {
  size_t first, end;
} bore_saddle_range;

BORE_DECLARE_KERNEL(size_t, bore_nearest_opposites,
                    (const bore_saddles *saddles, bore_saddle_range range,
                     const bore_saddle *centre, float reach, const bore_saddle **opposites));

#endif
