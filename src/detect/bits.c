#include "detect/bits.h"

#include "math/vec2.h"

enum { MOST_SIDE = 7, MOST_MOVES = 6 };

bool bore_frame_marker(const bore_sight *sight, const bore_grid *grid, bore_marker_print print,
                       bore_place cell, bore_marker_frame *frame) {
  *frame = (bore_marker_frame){
      .side = print.family->side, .border = print.border, .bit = print.bit_m / grid->unit_m};
  if (!bore_grid_cell_perspective(grid, cell, &frame->cell)) return false;
  const bore_vec2 by_column = frame->cell.by_column, by_row = frame->cell.by_row;
  const double narrowest_px =
      bore_vec2_cross(by_column, by_row) / fmax(bore_vec2_norm(by_column), bore_vec2_norm(by_row));
  frame->plane = bore_sight_plane(sight, frame->bit * narrowest_px, 2.5);
  return true;
}

// In bits from the marker's middle.
static float sample(const bore_marker_frame *frame, double x, double y) {
  const bore_vec2 offset = bore_vec2_add(frame->middle, frame->bit, (bore_vec2){x, y});
  const bore_vec2 pixel = bore_perspective_apply(&frame->cell, offset);
  return bore_plane_sample(frame->plane, bore_plane_from_image(frame->plane, pixel));
}

// How much brighter it is just outside the border than just inside. NaN if that is out of view.
static float outline_contrast(const bore_marker_frame *frame) {
  const double half = frame->side / 2.0 + frame->border;
  float sum = 0;
  for (int i = -1; i <= 1; i++) {
    const double along = 0.6 * i * half;
    for (int sign = -1; sign <= 1; sign += 2) {
      sum += sample(frame, along, sign * (half + 0.5)) - sample(frame, along, sign * (half - 0.5));
      sum += sample(frame, sign * (half + 0.5), along) - sample(frame, sign * (half - 0.5), along);
    }
  }
  return sum;
}

bool bore_fit_marker_frame(bore_marker_frame *frame) {
  static const struct {
    bore_vec2 shift;
    double scale;
  } moves[] = {{{0.3, 0}, 1},  {{-0.3, 0}, 1}, {{0, 0.3}, 1},
               {{0, -0.3}, 1}, {{0, 0}, 1.06}, {{0, 0}, 0.94}};
  float best = outline_contrast(frame);
  for (int count = 0; count < MOST_MOVES; count++) {
    const bore_marker_frame from = *frame;
    const float before = best;
    for (size_t i = 0; i < sizeof moves / sizeof *moves; i++) {
      bore_marker_frame tried = from;
      tried.middle = bore_vec2_add(from.middle, from.bit, moves[i].shift);
      tried.bit *= moves[i].scale;
      const float contrast = outline_contrast(&tried);
      if (contrast > best) *frame = tried;
      if (contrast > best) best = contrast;
    }
    if (!(best > before)) return count > 0;
  }
  return true;
}

bool bore_read_marker(const bore_marker_frame *frame, uint64_t *code) {
  const int side = frame->side;
  float bits[MOST_SIDE * MOST_SIDE], border[4 * (MOST_SIDE + 1)];
  int bit_count = 0, border_count = 0;
  float black = 0, white = 0;
  for (int row = -1; row <= side; row++) {
    for (int column = -1; column <= side; column++) {
      const float value = sample(frame, column - (side - 1) / 2.0, row - (side - 1) / 2.0);
      if (isnan(value)) return false;
      if (row < 0 || column < 0 || row == side || column == side) {
        border[border_count++] = value;
        black += value;
      } else {
        bits[bit_count++] = value;
        white = fmaxf(white, value);
      }
    }
  }
  black /= (float)border_count;

  // Below the middle, as blur dims a lone white bit and the border is seldom fully black.
  const float threshold = black + 0.42F * (white - black);
  int gaps = 0;
  for (int i = 0; i < border_count; i++) gaps += border[i] >= threshold;
  *code = 0;
  for (int i = 0; i < bit_count; i++) *code = *code << 1 | (bits[i] > threshold);
  return white > black && gaps <= border_count / 6;
}
